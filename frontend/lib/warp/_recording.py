"""Telling the active tape of a launch or a copy. A program with no backward pass compiles to none of this."""

from _akc import derive_adjoint, offset_of, runtime, strides_of


def _watch(array, is_source):
    data, gradient = array._data, array._gradient
    if array.requires_grad:
        fits = offset_of(data) == offset_of(gradient)
        for stride, other in zip(strides_of(data), strides_of(gradient)):
            fits &= stride == other
        runtime("tape_watch", data, gradient, fits | (data.size == 0), is_source)
    return array


def recorded(action, sources=(), targets=()):
    """Runs action(). It gets an adjoint if a source has a gradient, or if it touches what earlier steps depend on."""
    from warp._arrays import map_arrays

    map_arrays(lambda array: _watch(array, True), sources)
    map_arrays(lambda array: _watch(array, False), targets)

    def run():
        action()

    derive_adjoint(run)


def retaining(array, retain_grad):
    """The array, whose gradient a backward pass will not clear if `retain_grad` is true."""
    from warp._arrays import map_arrays

    if retain_grad:
        if not array.requires_grad:
            raise ValueError("retain_grad=True requires requires_grad=True")
        map_arrays(lambda part: runtime("tape_retain", part._gradient), array)
    return array
