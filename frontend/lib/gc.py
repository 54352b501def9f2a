"""There is no collector: an object is freed with its last reference."""


def collect(generation=2):
    return 0


def disable():
    pass


enable = disable
