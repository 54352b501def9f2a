"""Position-based cloth, in the shape of Warp's own examples."""
import numpy as np
import warp as wp



@wp.kernel
def predict(x: wp.array(dtype=wp.vec3), v: wp.array(dtype=wp.vec3), w: wp.array(dtype=float), dt: float, p: wp.array(dtype=wp.vec3)):
    i = wp.tid()
    p[i] = x[i] + (v[i] + wp.vec3(0.0, -9.8, 0.0) * dt) * dt * wp.step(-w[i])


@wp.kernel
def stretch(p: wp.array(dtype=wp.vec3), edges: wp.array(dtype=wp.vec2i), rest: wp.array(dtype=float), w: wp.array(dtype=float), delta: wp.array(dtype=wp.vec3)):
    e = edges[wp.tid()]
    d = p[e[1]] - p[e[0]]
    total = w[e[0]] + w[e[1]]
    if total == 0.0:
        return
    correction = wp.normalize(d) * (wp.length(d) - rest[wp.tid()]) / total
    wp.atomic_add(delta, e[0], correction * w[e[0]])
    wp.atomic_sub(delta, e[1], correction * w[e[1]])


@wp.kernel
def relax(p: wp.array(dtype=wp.vec3), delta: wp.array(dtype=wp.vec3)):
    i = wp.tid()
    p[i] += 0.25 * delta[i]


class Example:
    def __init__(self, n=6, fps=60):
        self.dt = 1.0 / fps
        grid = np.mgrid[0:n, 0:1, 0:n].reshape(3, -1).T * 0.1
        index = np.arange(n * n).reshape(n, n)
        edges = np.vstack([np.c_[index[:-1].ravel(), index[1:].ravel()], np.c_[index[:, :-1].flat, index[:, 1:].flat]])
        masses = np.ones(n * n)
        masses[[0, n - 1]] = 0
        self.x = wp.array(grid, dtype=wp.vec3)
        self.v, self.p, self.delta = (wp.zeros_like(self.x) for _ in range(3))
        self.w = wp.array(masses, dtype=float)
        self.edges = wp.from_numpy(edges.astype(np.int32), dtype=wp.vec2i)
        self.rest = wp.full(len(edges), 0.1)

    def step(self):
        with wp.ScopedTimer("step", print=False):
            wp.launch(predict, self.x.shape, [self.x, self.v, self.w, self.dt, self.p])
            for _ in range(4):
                self.delta.zero_()
                wp.launch(stretch, len(self.edges), [self.p, self.edges, self.rest, self.w, self.delta])
                wp.launch(relax, len(self.p), [self.p, self.delta])
            self.v.assign((self.p.numpy() - self.x.numpy()) / self.dt)
            wp.copy(self.x, self.p)


if __name__ == "__main__":
    with wp.ScopedDevice(None):
        example = Example()
        for frame in range(15):
            example.step()
        print("lowest point: {:.3f}".format(example.x.numpy()[:, 1].min()))
