import jax
import jax.numpy as jnp
from jax.example_libraries import optimizers

decaying = optimizers.exponential_decay(0.1, 2, 0.5)
for init, update, get in (optimizers.sgd(decaying), optimizers.momentum(0.1, 0.9), optimizers.rmsprop(0.1), optimizers.adam(0.1)):
    state = init({"w": jnp.array([1.0, -2.0]), "b": 0.5})
    for i in range(3):
        state = update(i, jax.grad(lambda p: jnp.sum(p["w"] ** 2) * p["b"])(get(state)), state)
    print(get(state)["w"], get(state)["b"])
