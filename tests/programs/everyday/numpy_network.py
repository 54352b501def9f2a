"""A small network with hand-written backpropagation, as layers of classes."""
import copy

import numpy as np


class Layer:
    def parameters(self):
        return []


class Dense(Layer):
    def __init__(self, n_in, n_out, rng):
        self.W = rng.standard_normal((n_in, n_out)) * np.sqrt(2 / n_in)
        self.b = np.zeros(n_out)

    def forward(self, x):
        self.x = x
        return x @ self.W + self.b

    def backward(self, grad, lr):
        back = grad @ self.W.T
        self.W -= lr * self.x.T @ grad
        self.b -= lr * grad.sum(axis=0)
        return back

    def parameters(self):
        return [self.W.size, self.b.size]


class ReLU(Layer):
    def forward(self, x):
        self.mask = x > 0
        return x * self.mask

    def backward(self, grad, lr):
        return grad * self.mask


class Model:
    def __init__(self, *layers):
        self.layers = list(layers)

    def __call__(self, x):
        for layer in self.layers:
            x = layer.forward(x)
        e = np.exp(x - x.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def train(self, x, labels, lr=0.5):
        p = self(x)
        loss = -np.log(p[np.arange(len(x)), labels]).mean()
        grad = (p - np.eye(p.shape[1])[labels]) / len(x)
        for layer in reversed(self.layers):
            grad = layer.backward(grad, lr)
        return loss


rng = np.random.RandomState(1)
X = rng.randn(90, 2)
labels = (np.arctan2(X[:, 1], X[:, 0]) // (2 * np.pi / 3) % 3).astype(int)
model = Model(Dense(2, 12, rng), ReLU(), Dense(12, 3, rng))
first = copy.deepcopy(model.layers[0].W)
best = None
for epoch in range(61):
    loss = model.train(X, labels)
    if best is None or loss < best:
        best = loss
    if epoch % 20 == 0:
        print(f"epoch {epoch:03d} | loss {loss:.4f} | acc {(model(X).argmax(1) == labels).mean():.1%}")
confusion = np.zeros((3, 3), int)
np.add.at(confusion, (labels, model(X).argmax(axis=1)), 1)
print(confusion, sum(sum(layer.parameters()) for layer in model.layers), round(best, 4))
print(f"moved by {np.abs(first - model.layers[0].W).max():.3f}")
