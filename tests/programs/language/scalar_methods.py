import numpy as np

for x in (np.float32(2.5), np.int8(-3), np.uint16(7), np.float64(-0.25)):
    print(repr(x.clip(1, 2)), repr(x.clip(max=1)), repr(x.prod()), repr(x.std()), repr(x.var()), repr(x.T))
    print(repr(x.reshape(1, 1)), repr(x.ravel()), repr(x.repeat(2)), repr(x.cumsum()), x.argmax(), x.squeeze())


def total_above(values, least):
    total = np.zeros(()) + 0 * values[0] if least > 9 else np.ones(())
    for value in values:
        if value < least:
            continue
        total = total + value
    return total


print([float(total_above(np.arange(4.0), least)) for least in range(0, 12, 2)])
