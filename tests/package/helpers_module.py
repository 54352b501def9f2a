"""Another module, for compiled functions to reach into."""

SCALE = 3


def scaled(x):
    return SCALE * x
