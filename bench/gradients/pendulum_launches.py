"""A ring of coupled pendulums, as Warp launches on two pairs of buffers."""

import warp as wp
from measure import STEPS, measure

Reals = wp.array[wp.float64]


@wp.kernel
def swing(angle: Reals, speed: Reals, next_angle: Reals, next_speed: Reals):
    i = wp.tid()
    left, right = angle[i - 1], angle[(i + 1) % angle.shape[0]]
    pull = wp.sin(left - angle[i]) + wp.sin(right - angle[i]) - wp.float64(9.8) * wp.sin(angle[i])
    new_speed = speed[i] + wp.float64(0.01) * pull
    next_angle[i] = angle[i] + wp.float64(0.01) * new_speed
    next_speed[i] = new_speed


@wp.kernel
def add_squares(speed: Reals, energy: Reals):
    energy[0] += speed[wp.tid()] * speed[wp.tid()]


def energy_after(angle):
    speed, next_angle, next_speed = wp.zeros_like(angle), wp.zeros_like(angle), wp.zeros_like(angle)
    for _ in range(STEPS):
        wp.launch(swing, len(angle), [angle, speed], [next_angle, next_speed])
        angle, speed, next_angle, next_speed = next_angle, next_speed, angle, speed
    energy = wp.zeros(1, dtype=wp.float64, requires_grad=True)
    wp.launch(add_squares, len(speed), [speed], [energy])
    return energy


def gradient_of(start):
    angle = wp.array(start, requires_grad=True)
    with wp.Tape() as tape:
        energy = energy_after(angle)
    tape.backward(energy)
    return angle.grad.numpy()


measure(lambda start: energy_after(wp.array(start)).numpy()[0], gradient_of)
