"""What a tape does as Warp's does. Each line has a name, what akc gives, and the closed form."""

import numpy as np
import warp as wp

Floats = wp.array[float]


def show(name, array, *expected):
    print(name, *array.numpy().ravel().tolist(), "=", *expected)


def variable(*values):
    return wp.array(np.array(values), dtype=float, requires_grad=True)


@wp.kernel
def scale(x: Floats, factor: float, y: Floats):
    y[wp.tid()] = factor * x[wp.tid()]


@wp.kernel
def add_squares(x: Floats, loss: Floats):
    loss[0] += x[wp.tid()] * x[wp.tid()]


@wp.kernel
def largest(x: Floats, top: Floats):
    wp.atomic_max(top, 0, x[wp.tid()])


def forward(x, y, loss):
    loss.zero_()
    wp.launch(scale, len(x), [x, 3.0, y])
    wp.launch(largest, len(x), [y, wp.zeros(1)])
    wp.launch(add_squares, len(x), [y, loss])
    wp.launch(add_squares, len(x), [x, loss], record_tape=False)


x, y, loss = variable(1.0, 2.0), variable(0.0, 0.0), variable(0.0)
tape = wp.Tape()
with tape:
    forward(x, y, loss)
tape.backward(loss=loss)
show("input", tape.gradients[x], 18, 36)
show("stored_output_is_cleared", y.grad, 0, 0)
show("added_output_is_kept", loss.grad, 1)
tape.backward(loss)
show("inputs_accumulate", x.grad, 36, 72)
tape.reset()
show("reset", x.grad, 0, 0)

kept = wp.zeros(2, requires_grad=True, retain_grad=True)
with tape:
    forward(x, kept, loss)
loss.grad.fill_(2.0)
tape.backward()
show("retained", kept.grad, 12, 24)
show("seeded", x.grad, 36, 72)


@wp.struct
class Spring:
    rest: Floats
    stiffness: float


@wp.kernel
def step(spring: Spring, t: int, path: wp.array2d[float]):
    i = wp.tid()
    path[t + 1, i] = path[t, i] * path[t, i - 1] * spring.stiffness + spring.rest[0]


spring = Spring()
spring.rest, spring.stiffness = variable(1.0), 0.5
path = wp.array(np.array([[2.0, 3.0], [0, 0], [0, 0]]), dtype=float, requires_grad=True)
with wp.Tape() as tape:
    for t in range(2):
        wp.launch(step, 2, [spring, t, path])
    wp.launch(scale, 1, [path[2], 1.0, loss])
    wp.launch(step, 0, [spring, 0, path])
tape.backward(loss)
show("rows_of_one_array", path.grad, 6, 4, 0, 0, 0, 0)
show("field_of_a_struct", spring.rest.grad, 5)


@wp.func
def energy(v: wp.vec3, mass: float):
    return 0.5 * mass * wp.dot(v, v)


@wp.kernel
def slopes(x: Floats, out: Floats):
    by_velocity, by_mass = wp.grad(energy)(wp.vec3(x[0], x[1], 1.0), 4.0)
    out[0], out[1] = by_velocity[1], by_mass


x.grad.zero_()
with wp.Tape() as tape:
    wp.launch(slopes, 1, [x, y])
tape.backward(grads={y: variable(1.0, 1.0)})
show("grad_in_a_kernel", y, 8, 3)
show("and_its_own_gradient", x.grad, 1, 6)
