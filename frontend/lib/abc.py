"""Abstract classes, which akc takes on trust."""

ABC = object


def abstractmethod(function):
    return function
