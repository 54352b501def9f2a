"""The gradient of a damped pendulum's fit to a signal, back through a scan over its steps."""

# tolerance: 1e-3
import time

import jax
import jax.numpy as jnp


def misfit(params, targets):
    stiffness, damping = params

    def step(state, target):
        angle, speed = state
        speed = speed - 0.01 * (stiffness * jnp.sin(angle) + damping * speed)
        angle = angle + 0.01 * speed
        return (angle, speed), jnp.mean((angle - target) ** 2)

    _, errors = jax.lax.scan(step, (jnp.ones_like(stiffness), jnp.zeros_like(stiffness)), targets)
    return errors.mean()


slopes = jax.jit(jax.grad(misfit))
params = (jnp.linspace(1.0, 4.0, 256), jnp.linspace(0.1, 0.5, 256))
targets = jnp.cos(jnp.arange(4000) * 0.015)

best = 1e9
total = 0.0
for rep in range(5):
    start = time.perf_counter()
    by_stiffness, by_damping = slopes(params, targets * (1.0 + 0.1 * rep))
    by_stiffness.block_until_ready()
    best = min(best, time.perf_counter() - start)
    total += float(jnp.abs(by_stiffness).sum() + jnp.abs(by_damping).sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
