# Each public function's docstring is its --sig.
from functools import partial

import jax
import jax.numpy as jnp
from jax import lax

WEIGHTS = jnp.array([0.5, -1.0, 2.0])


def add(x, y):
    "f32[3], f32[3]"
    return x + y


def scalars(a, n):
    "f32, i32"
    return a * n + 1, n // 3, n % 3, -n >> 1, a > 0


def broadcasts(x, y):
    "f32[4,1,3], f32[5,1]"
    return jnp.where(x > y, x * y, jnp.maximum(x, y) / 2)


def elementary(x):
    "f32[6]"
    p = jnp.abs(x) + 0.1
    return jnp.exp(x), jnp.log(p), jnp.tanh(x), jnp.sqrt(p), p**x, jnp.arctan2(x, p), jnp.floor(x), jnp.sin(x)


def small_types(a, b, h):
    "u8[5], i16[5], f16[5]"
    return a + a, a // 3, a > 2, b * b, a + b, h * 2, a.astype(jnp.float32), jnp.max(a)


def complex_numbers(z, x):
    "c64[4], f32[4]"
    return z * z + x, jnp.abs(z), z.conj().real, jnp.sum(z)


def reductions(x):
    "f32[3,4,5]"
    return x.sum(), x.mean(axis=1), x.max(axis=(0, 2), keepdims=True), x.std(0), (x > 0).any(-1), x.argmin(2)


def softmax(x):
    "f32[4,8]"
    return jax.nn.softmax(x), jax.nn.log_softmax(x, axis=0), jax.scipy.special.logsumexp(x)


def products(a, b, v):
    "f32[2,3,4], f32[4,5], f32[4]"
    return a @ b, jnp.dot(v, v), jnp.einsum("bij,bkj->bik", a, a), jnp.outer(v, v), v @ b


def general_product(a, b):
    "f32[2,3,4], f32[2,4,5]"
    return lax.dot_general(a, b, (((2,), (1,)), ((0,), (0,))))


def slices(x):
    "f32[6,8]"
    return x[1:5:2, ::-1], x[2], x[:, None, -1], x.T.reshape(4, 12), jnp.concatenate([x, x[:2]]), jnp.pad(x, 1)


def gathers(x, i, k):
    "f32[8,3], i32[5], i32"
    return x[i], x[k], lax.dynamic_slice(x, (k, 0), (2, 3)), jnp.take(x, i, axis=0), jax.nn.one_hot(i, 8)


def updates(x, i):
    "f32[8], i32[5]"
    return x.at[2].set(1.0), x.at[i].add(2.0), x.at[1:4].multiply(x[:3])


def scans_and_sorts(x):
    "f32[3,6]"
    return jnp.cumsum(x, axis=1), jnp.sort(x), jnp.argsort(x[0]), jnp.diff(x)


def empty(x):
    "f32[0,3]"
    return x * 2, x.sum(axis=0)


def uses_a_global(x):
    "f32[2,3]"
    return x @ WEIGHTS


def trees(x, y):
    "f32[2], f32[3]"
    return {"b": x, "a": [y.sum(), (x * 2, None)]}


def cond(x):
    "f32[4]"
    return lax.cond(x.sum() > 0, jnp.sin, lambda v: v * 2, x), lax.cond(x.sum() < 0, jnp.sin, lambda v: v, x)


def switch(k, x):
    "i32, f32[4]"
    return lax.switch(k, [jnp.sin, jnp.cos, lambda v: v], x)


def while_loop(x):
    "f32[4]"
    return lax.while_loop(lambda c: jnp.sum(c[1] ** 2) < 100, lambda c: (c[0] + 1, c[1] * 1.5), (0, x))


def fori_loop(n, x):
    "i32, f32[8]"
    return lax.fori_loop(0, n, lambda i, v: v.at[i].add(v[i - 1]), x)


def scan(h, xs, w):
    "f32[3], f32[7,3], f32[3,3]"
    return lax.scan(lambda c, x: (jnp.tanh(w @ c + x), c.sum()), h, xs)


def python_loop(x):
    "f32[4]"
    for k in range(3):
        x = x * x / (k + 2)
    return x


def _loss(w, b, x):
    return jnp.mean((jax.nn.relu(x @ w + b) - 1.0) ** 2)


def gradient(w, b, x):
    "f32[3,2], f32[2], f32[5,3]"
    return jax.value_and_grad(_loss, argnums=(0, 1))(w, b, x)


def gradient_of_each(w, b, x):
    "f32[3,2], f32[2], f32[5,3]"
    return jax.vmap(jax.grad(_loss), in_axes=(None, None, 0))(w, b, x)


def second_derivatives(x):
    "f32[3]"
    f = lambda v: jnp.sum(jnp.sin(v) * v[::-1])
    return jax.hessian(f)(x), jax.jacfwd(jnp.tanh)(x), jax.grad(jax.grad(jnp.tanh))(x[0])


def gradient_of_scan(h, xs, w):
    "f32[3], f32[7,3], f32[3,3]"
    return jax.grad(lambda w: scan(h, xs, w)[0].sum())(w)


def gradient_of_a_branch_that_returns_its_argument(x):
    "f32[4]"
    chosen = lambda v, k: jnp.sum(lax.switch(k, [lambda u: u, jnp.sin, lambda u: u * u], v) * v)
    return [jax.grad(chosen)(x, (x[0] > 9) + k) for k in range(3)], jax.vmap(partial(jax.grad(chosen), x))(jnp.arange(3))


def gradient_of_a_branch_between_sizes(x):
    "f32[6]"
    chosen = lambda s: jnp.sum(jnp.tanh(lax.cond(s > 0, jnp.sin, lambda u: u, jnp.broadcast_to(s * s, (5,)))))
    return jax.vmap(jax.grad(chosen))(x)


def mapped_loop(x):
    "f32[5]"
    return jax.vmap(lambda v: lax.while_loop(lambda u: u < 20, lambda u: u * u + 1, v))(x)


def random_numbers(seed):
    "i32"
    key = jax.random.PRNGKey(seed)
    return jax.random.uniform(key, (4,)), jax.random.normal(jax.random.split(key)[1], (2, 2))


@jax.jit
def jitted(x):
    "f32[3]"
    return jnp.linalg.norm(x) * jnp.clip(x, -0.5, 0.5)
