"""Numba cannot sum over several axes, so this is the loop nest that its users would write."""


def layer(images, filters, bias):
    size = len(filters)
    count, height, width, channels = images.shape
    out = np.zeros((count, height - size + 1, width - size + 1, len(bias)))
    for n in prange(count):
        for y in range(out.shape[1]):
            for x in range(out.shape[2]):
                for dy in range(size):
                    for dx in range(size):
                        for c in range(channels):
                            level = images[n, y + dy, x + dx, c]
                            for f in range(len(bias)):
                                out[n, y, x, f] += level * filters[dy, dx, c, f]
    return np.maximum(out + bias, 0)
