"""Arrays of random numbers, whose parameters may be arrays too."""

import _akc
from _akc import cast, describe, dtype_code, dtype_kind, float64, int64, kind_of, materialise, refuse, shape_of, uint64
from _streams import padded

from numpy._broadcasting import assign_to, elements, operand
from numpy._creation import array, empty, zeros
from numpy._limits import iinfo
from numpy._strides import broadcast_shapes, stretches_to
from numpy._views import shape_from


def are_numbers(values):
    return all(kind_of(x) == "number" for x in values)


def _shape_for(size, parameters):
    if size is None:
        return broadcast_shapes(*tuple(x.shape for x in parameters))
    shape = shape_from(size)
    for x in parameters:
        if not stretches_to(x.shape, shape):
            raise ValueError(f"Output size {shape} is not compatible with a parameter of shape {x.shape}")
    return shape


def _real_operand(x):
    x = operand(x)
    if dtype_kind(x) == "c":
        refuse(TypeError, f"a parameter of a distribution must be real, not {describe(x)}")
    return x


def draw(stream, distribution, size, *parameters):
    """From a row of distributions.def."""
    parameters = tuple(_real_operand(x) for x in parameters)
    if size is None and are_numbers(parameters):
        return stream.draw(distribution, *parameters)
    number, dtype = _akc.distribution(distribution)
    out = empty(_shape_for(size, parameters), dtype)
    if are_numbers(parameters):
        stream.call("random_fill", number, *padded(parameters), out, out.size)
        return out
    rows = empty((*shape_of(out), len(parameters)))
    for column in _akc.unrolled(len(parameters)):
        assign_to(rows[..., column], parameters[column])
    stream.call("random_fill_each", number, rows, out, out.size)
    return out


def _whole(bound):
    bound = _real_operand(bound)
    return bound.astype(int64) if dtype_kind(bound) in "bf" else bound


def _most(low, high, endpoint, dtype):
    """The largest offset from `low`."""
    least, greatest = (0, 1) if dtype_kind(dtype) == "b" else (iinfo(dtype).min, iinfo(dtype).max)
    if low < least:
        raise ValueError(f"low is out of bounds for {dtype}")
    if high > greatest and (endpoint or high - 1 > greatest):
        raise ValueError(f"high is out of bounds for {dtype}")
    if endpoint and low > high:
        raise ValueError("low > high")
    if not endpoint and low >= high:
        raise ValueError("low >= high")
    return cast(high, uint64) - cast(low, uint64) - cast(not endpoint, uint64)


def integers(stream, low, high, size, dtype, endpoint):
    if dtype_kind(dtype) not in "biu":
        refuse(TypeError, f"Unsupported dtype {dtype} for random integers")
    low, high = (0, _whole(low)) if high is None else (_whole(low), _whole(high))
    if size is None and are_numbers((low, high)):
        return cast(stream.integer(_most(low, high, endpoint, dtype), dtype) + cast(low, uint64), dtype)
    out = empty(_shape_for(size, (low, high)), dtype)
    if are_numbers((low, high)):
        most = cast(_most(low, high, endpoint, dtype), int64) if out.size else 0
        stream.call("random_fill_integers", dtype_code(dtype), cast(low, int64), most, None, out, out.size)
        return out
    mosts = materialise(elements(lambda x, y: _most(x, y, endpoint, dtype), (low, high), shape_of(out)))
    stream.call("random_fill_integers", dtype_code(dtype), 0, 0, mosts, out, out.size)
    return materialise(elements(lambda x, y: x + cast(y, dtype), (out, low), shape_of(out)))


def vector(values, name):
    """A copy that the runtime can read."""
    values = array(values, float64)
    if values.ndim != 1:
        refuse(ValueError, f"{name} must be 1-dimensional")
    return values


def vectors_like(values, size, dtype):
    return zeros((*(() if size is None else shape_from(size)), len(values)), dtype)
