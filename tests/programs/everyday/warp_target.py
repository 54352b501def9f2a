"""Learn the velocity that lands a ball on its target."""
import warp as wp



@wp.struct
class Physics:
    gravity: wp.vec2
    drag: float


@wp.func
def safe_speed(v: wp.vec2):
    return wp.sqrt(wp.dot(v, v) + 1.0e-6)


@wp.kernel
def fly(physics: Physics, x: wp.array(dtype=wp.vec2), v: wp.array(dtype=wp.vec2), x1: wp.array(dtype=wp.vec2), v1: wp.array(dtype=wp.vec2)):
    v1[0] = v[0] + (physics.gravity - physics.drag * safe_speed(v[0]) * v[0]) * 0.1
    x1[0] = x[0] + v[0] * 0.1


@wp.kernel
def miss(x: wp.array(dtype=wp.vec2), target: wp.vec2, loss: wp.array(dtype=float)):
    loss[0] = wp.length_sq(x[0] - target)


physics = Physics()
physics.gravity, physics.drag = wp.vec2(0.0, -9.8), 0.02
states = [{name: wp.zeros(1, dtype=wp.vec2, requires_grad=True) for name in ("x", "v")} for _ in range(11)]
loss = wp.zeros(1, dtype=float, requires_grad=True)
for iteration in range(13):
    with wp.Tape() as tape:
        for now, then in zip(states, states[1:]):
            wp.launch(fly, dim=1, inputs=[physics, now["x"], now["v"]], outputs=[then["x"], then["v"]])
        wp.launch(miss, dim=1, inputs=[states[-1]["x"], wp.vec2(6.0, 1.0), loss])
    tape.backward(loss)
    v0 = states[0]["v"]
    v0.assign(v0.numpy() - 0.3 * v0.grad.numpy())
    tape.zero()
    if iteration % 4 == 0:
        print(f"{iteration:2}: loss {loss.numpy()[0]:.3f}, v = {v0.numpy()[0].round(2)}")
