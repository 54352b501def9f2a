"""Updates in loops and branches. Each old array that is still in use must keep its elements."""

import jax.numpy as jnp
import numpy as np


def bump(a, i):
    return a.at[i].add(i + 1)


def slide(a, i):
    return a.at[i : i + 2].set(a[i + 1 : i + 3] * 2)


def fill(a, count):
    for i in range(count):
        a = bump(a, i)
    return a


def first_large(a):
    i = 0
    while True:
        if a[i] > 2:
            return a.at[i].set(-1)
        a = a.at[i + 1].add(a[i] + 1)
        i += 1


start = jnp.zeros(5, int)
alias = start
alias += 1
print(fill(start, 4), fill(start, 0), fill(alias[1:], 3), fill(jnp.arange(10)[::2], 3), first_large(start), start, alias)

a, kept = jnp.arange(5), []
for i in range(3):
    a = slide(bump(a, i), i)
    kept.append(a)
print(jnp.stack(kept), slide(a, 0), a)

a = previous = jnp.arange(4)
for i in range(4):
    previous, a = a, a.at[i].set(9)
print(previous, a)

a = b = jnp.arange(4) * 2
for i in range(3):
    a, b = b.at[i].add(1), a.at[i].add(10)
print(a, b)

a = chosen = jnp.ones(4)
for i in range(4):
    if i == 1:
        chosen = a
    if i != 2:
        a = a.at[i].multiply(3)
print(a, chosen)

base, total = jnp.arange(3.0) + 1, 0.0
for i in range(3):
    total += base.at[i].set(0).sum()
print(total)

grid = jnp.arange(6).reshape(2, 3).T
row = grid[0]
for i in range(3):
    for j in range(2):
        grid = grid.at[i, j].add(grid[i - 1, j])
print(grid, row)

a = jnp.arange(4) + 1
window, doubled = a[1:3], a * 2
print(a.at[1].set(0), window, doubled)

host = np.ones(3, np.float32)
copied, reshaped = jnp.asarray(host.copy()), jnp.array(host).reshape(3, 1)
host[0] = 5
print(copied.at[1].set(2), reshaped.ravel(), host)
