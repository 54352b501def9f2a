"""wp.Tape and wp.grad. runtime/tape.h describes what a tape keeps."""

from _akc import cast, describe, dtype_kind, is_warp, kind_of, make, refuse, runtime, unrolled, write
from _transforms import pull_back

from warp._arrays import require_array
from warp._functions import arguments_for
from warp._structs import for_host
from warp._values import is_fixed

__all__ = ("Tape", "grad")

_UNSEEDED = (
    "Warp UserWarning: Tape.backward() adds nothing to any gradient, since nothing that the tape wrote has one. "
    "Pass loss= or grads=, or fill the .grad of an output.\n"
)


class Gradients:
    _description = "dictionary of gradients"

    def __getitem__(self, array):
        require_array(array, "tape.gradients")
        if not array.requires_grad:
            raise KeyError("this array has no gradient; make it with requires_grad=True")
        return array.grad

    def __contains__(self, array):
        require_array(array, "tape.gradients")
        return array.requires_grad


def _seed_loss(loss):
    require_array(loss, "Tape.backward")
    if kind_of(loss) != "Array" or kind_of(loss.dtype) != "dtype" or loss.size > 1:
        raise RuntimeError("Can only return gradients for scalar loss functions.")
    if not loss.requires_grad:
        raise RuntimeError("Scalar loss arrays should have requires_grad=True set before calling Tape.backward")
    loss._gradient.fill(1)


def _seed(array, gradient):
    require_array(array, "a key of grads")
    if not array.requires_grad:
        raise RuntimeError("each array in grads must be made with requires_grad=True")
    array.grad.assign(gradient)


class Tape:
    _steps: object
    _description = "tape"
    _exits_on_error = True
    gradients = Gradients()

    def __new__(cls):
        return make(cls, runtime("tape_new"))

    def __enter__(self):
        runtime("tape_begin", self._steps)
        return self

    def __exit__(self):
        runtime("tape_end", self._steps)

    def backward(self, loss=None, grads=None):
        if grads is not None and kind_of(grads) != "dict":
            refuse(TypeError, f"grads must be a dict, not {describe(grads)}", "write grads={output: gradient}")
        if loss is not None:
            _seed_loss(loss)
        for array, gradient in () if grads is None else grads.items():
            _seed(array, gradient)
        if not runtime("tape_is_seeded", self._steps):
            write(2, _UNSEEDED)
        runtime("tape_rewind", self._steps)
        while runtime("tape_step", self._steps) >= 0:
            pass

    def zero(self):
        runtime("tape_zero", self._steps)

    def reset(self):
        self.zero()
        runtime("tape_clear", self._steps)


def _numbers(x):
    return x._items if is_fixed(x) else (x,) if kind_of(x) == "number" else ()


def _floats(x):
    return tuple(number for number in _numbers(x) if dtype_kind(number) == "f")


def _with_numbers(x, numbers):
    numbers = tuple(cast(number, old) for number, old in zip(numbers, _numbers(x)))
    return make(x._type()._class, numbers, x._type()._axes) if is_fixed(x) else numbers[0]


def _slope(x, slopes):
    if not _numbers(x):
        refuse(TypeError, f"wp.grad cannot give a gradient by {describe(x)}", "pass numbers, vectors or matrices")
    return for_host(_with_numbers(x, slopes or (0,) * len(_numbers(x))))


def grad(func):
    """The derivatives of the sum of the result's numbers, by each argument."""
    if kind_of(func) != "function" or not is_warp(func):
        refuse(TypeError, f"wp.grad needs a @wp.func with one signature, not {describe(func)}")

    def gradient(*given):
        args = arguments_for(func, given)

        def total(floats):
            results = _floats(func(*(_with_numbers(x, own) if own else x for x, own in zip(args, floats))))
            if not results:
                refuse(TypeError, "wp.grad needs a function that returns a float, a vector or a matrix")
            return sum(results[1:], results[0]), None

        _, _, slopes = pull_back(total, tuple(_floats(x) for x in args))
        answers = tuple(_slope(args[i], slopes[i]) for i in unrolled(len(args)))
        return answers[0] if len(answers) == 1 else answers

    return gradient
