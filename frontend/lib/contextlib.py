"""Context managers. A generator's is run by frontend/attempt.c, with the body of the `with` at its `yield`."""

from _akc import describe, kind_of, make, refuse

__all__ = ("contextmanager", "nullcontext", "suppress")


class _Managing:
    generator: object
    _description = "context manager"

    def _managing_generator(self):
        if kind_of(self.generator) != "generator":
            refuse(
                TypeError,
                f"@contextmanager needs a function that yields, not one that gives {describe(self.generator)}",
            )
        return self.generator


def contextmanager(function):
    return lambda *args, **keywords: _Managing(function(*args, **keywords))


class nullcontext:
    result: object

    def __new__(cls, enter_result=None):
        return make(cls, enter_result)

    def __enter__(self):
        return self.result

    def __exit__(self):
        pass


class suppress:
    kinds: tuple

    def __new__(cls, *exceptions):
        return make(cls, exceptions)

    def __enter__(self):
        pass

    def __exit__(self):
        pass

    def _exit_with(self, error):
        return isinstance(error, self.kinds)
