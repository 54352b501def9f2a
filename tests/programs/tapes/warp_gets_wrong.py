"""The gradients that Warp gives wrongly and silently. Each line has a name, what akc gives, and the closed form."""

import numpy as np
import warp as wp

Floats = wp.array[float]


def show(name, array, *expected):
    print(name, *array.numpy().ravel().tolist(), "=", *expected)


def variable(*values):
    return wp.array(np.array(values), dtype=float, requires_grad=True)


@wp.kernel
def loops(x: Floats, y: Floats, z: Floats, out: Floats):
    product, other, total, k = float(1.0), float(1.0), float(0.0), int(0)
    for i in range(x.shape[0]):
        product *= x[i]
        total += z[i]
    while k < y.shape[0]:
        other *= y[k]
        k += 1
    out[0] = product + other + total * total


x, y, z, loss = variable(2.0, 3.0, 4.0), variable(2.0, 3.0, 4.0), variable(2.0, 3.0, 4.0), variable(0.0)
with wp.Tape() as tape:
    wp.launch(loops, 1, [x, y, z, loss])
tape.backward(loss)
show("product_in_for", x.grad, 12, 8, 6)
show("product_in_while", y.grad, 12, 8, 6)
show("squared_sum", z.grad, 18, 18, 18)


@wp.kernel
def square(x: Floats, y: Floats):
    y[wp.tid()] = x[wp.tid()] * x[wp.tid()]


x = variable(3.0)
with wp.Tape() as tape:
    wp.launch(square, 1, [x, x])
tape.backward(x)
show("square_in_place", x.grad, 6)
show("its_value", x, 9)

a, b = variable(3.0), variable(0.0)
with wp.Tape() as tape:
    for source, target in ((a, b), (b, a), (a, b)):
        wp.launch(square, 1, [source, target])
for _ in range(2):
    tape.backward(b)
    show("two_buffers", a.grad, 17496)
    tape.zero()
show("first_value", a, 81)
show("second_value", b, 6561)

x, between = variable(3.0), wp.zeros(1)
with wp.Tape() as tape:
    wp.launch(square, 1, [x, between])
    wp.launch(square, 1, [between, loss])
between.fill_(7.0)
x.zero_()
tape.backward(loss)
show("no_requires_grad_and_overwritten_later", x.grad, 108)


@wp.kernel
def twice(x: Floats, y: Floats, z: Floats):
    i = wp.tid()
    y[i] = 2.0 * x[i]
    z[i] = x[i] * x[i]


x = variable(3.0)
with wp.Tape() as tape:
    wp.launch(twice, 1, [x, x, loss])
tape.backward(loss)
show("read_back_through_an_alias", x.grad, 24)

x, y = variable(2.0, 3.0), variable(0.0, 0.0)
with wp.Tape() as tape:
    wp.launch(square, 2, [x, y])
    wp.copy(x, y, dest_offset=1, count=1)
    y.zero_()
    wp.launch(square, 2, [wp.clone(x), y])
    y[:1].fill_(5.0)
tape.backward(grads={y: variable(1.0, 10.0)})
show("copies_and_fills", x.grad, 320, 0)
