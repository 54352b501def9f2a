"""Einstein summation. The subscripts are read at compile time, and the operands are multiplied in pairs.

A label is a letter's place in the alphabet, or for an axis of `...` its negative distance from that group's end. A term
is an array and a label for each of its axes.
"""

from _akc import (
    characters,
    dtype_of,
    is_constant,
    kind_of,
    load,
    offset_of,
    promote_types,
    refuse,
    select,
    strides_of,
    unrolled,
    view,
)

from numpy._creation import asarray
from numpy._dtypes import dtype as as_dtype
from numpy._products import deliver, matrix_product, reshaped
from numpy._reductions import sum as sum_of
from numpy._shapes import reshape
from numpy._views import size_of

__all__ = ("einsum",)

_LETTERS = characters("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")

# ---- Reading the subscripts


def _split(symbols, separator):
    if separator not in symbols:
        return (symbols,)
    at = symbols.index(separator)
    return (symbols[:at], *_split(symbols[at + 1 :], separator))


def _letters(symbols):
    for symbol in symbols:
        if symbol not in _LETTERS:
            refuse(ValueError, f"invalid subscript '{symbol}' in einstein sum subscripts string")
    return tuple(_LETTERS.index(symbol) for symbol in symbols)


def _labels(symbols, unnamed):
    """`...` stands for so many axes."""
    if "." not in symbols:
        return _letters(symbols)
    at = symbols.index(".")
    if symbols[at : at + 3] != (".", ".", "."):
        refuse(ValueError, "einstein sum subscripts string contains a '.' that is not part of an ellipsis ('...')")
    return (*_letters(symbols[:at]), *(axis - unnamed for axis in unrolled(unnamed)), *_letters(symbols[at + 3 :]))


def _operand_labels(symbols, rank, position):
    unnamed = rank - len(symbols) + symbols.count(".")
    if unnamed < 0:
        refuse(ValueError, f"einstein sum subscripts string contains too many subscripts for operand {position}")
    if unnamed > 0 and "." not in symbols:
        refuse(
            ValueError,
            "operand has more dimensions than subscripts given in einstein sum, but no '...' ellipsis provided to "
            "broadcast the extra dimensions.",
        )
    return _labels(symbols, unnamed)


def _output_labels(symbols, used):
    unnamed = -min((0, *used))
    if symbols is None:
        once = tuple(label for label in unrolled(len(_LETTERS)) if used.count(label) == 1)
        return (*_labels((".", ".", "."), unnamed), *once)
    if unnamed > 0 and "." not in symbols:
        refuse(
            ValueError,
            "output has more dimensions than subscripts given in einstein sum, but no '...' ellipsis provided to "
            "broadcast the extra dimensions.",
        )
    labels = _labels(symbols, unnamed)
    for label in labels:
        if label not in used or labels.count(label) > 1:
            fault = "which never appeared in an input" if label not in used else "multiple times"
            refuse(ValueError, f"einstein sum subscripts string included output subscript '{_LETTERS[label]}' {fault}")
    return labels


def _parse(subscripts, arrays):
    """The labels of each operand, and those of the result."""
    symbols, output = tuple(symbol for symbol in characters(subscripts) if symbol != " "), None
    if "-" in symbols:
        at = symbols.index("-")
        if symbols[at + 1 : at + 2] != (">",):
            refuse(ValueError, "einstein sum subscript string does not contain proper '->' output specified")
        symbols, output = symbols[:at], symbols[at + 2 :]
    groups = _split(symbols, ",")
    if len(groups) != len(arrays):
        fault = "fewer" if len(arrays) < len(groups) else "more"
        refuse(
            ValueError, f"{fault} operands provided to einstein sum function than specified in the subscripts string"
        )
    inputs = tuple(_operand_labels(groups[i], arrays[i].ndim, i) for i in unrolled(len(arrays)))
    return inputs, _output_labels(output, _joined(inputs))


def _joined(groups):
    return (*groups[0], *_joined(groups[1:])) if groups else ()


def _distinct(labels):
    return tuple(labels[at] for at in unrolled(len(labels)) if labels.index(labels[at]) == at)


def _among(labels, others):
    return tuple(label for label in labels if label in others)


def _without(labels, others):
    return tuple(label for label in labels if label not in others)


# ---- Terms


def _diagonal(a, labels, position):
    """The term with one axis for each label that is repeated."""
    distinct = _distinct(labels)
    if len(distinct) == len(labels):
        return a, labels
    shape = tuple(a.shape[labels.index(label)] for label in distinct)
    for label, extent in zip(labels, a.shape):
        if extent != shape[distinct.index(label)]:
            raise ValueError(
                f"dimensions in operand {position} for collapsing index '{_LETTERS[label]}' don't match "
                f"({shape[distinct.index(label)]} != {extent})"
            )
    strides = tuple(sum(step for own, step in zip(labels, strides_of(a)) if own == label) for label in distinct)
    return view(a, offset_of(a), shape, strides, a.dtype), distinct


def _extent(label, terms):
    extents = tuple(a.shape[labels.index(label)] for a, labels in terms if label in labels)
    common = extents[0]
    for extent in extents[1:]:
        if extent != common and extent != 1 and common != 1:
            raise ValueError(f"operands could not be broadcast together: an index has lengths {common} and {extent}")
        common = select(common == 1, extent, common)
    return common


def _stretched(term, terms):
    a, labels = term
    shape = tuple(_extent(label, terms) for label in labels)
    if is_constant(shape == a.shape) and shape == a.shape:
        return term
    strides = tuple(select(old == new, step, 0) for old, new, step in zip(a.shape, shape, strides_of(a)))
    return view(a, offset_of(a), shape, strides, a.dtype), labels


def _arranged(term, order):
    """The array with its axes in an order, and with one of length 1 for each label that it lacks."""
    a, labels = term
    if labels == order:
        return a
    shape = tuple(a.shape[labels.index(label)] if label in labels else 1 for label in order)
    strides = tuple(strides_of(a)[labels.index(label)] if label in labels else 0 for label in order)
    return view(a, offset_of(a), shape, strides, a.dtype)


def _summed(term, needed):
    """The term without the labels that nothing else needs."""
    a, labels = term
    axes = tuple(labels.index(label) for label in _without(labels, needed))
    return (asarray(sum_of(a, axes, a.dtype)), _among(labels, needed)) if axes else term


def _as_matrices(term, stack, rows, columns):
    a = _arranged(term, (*stack, *rows, *columns))
    if len(rows) == 1 and len(columns) == 1:
        return a
    first, second = len(stack), len(stack) + len(rows)
    if len(rows) <= 1 and len(columns) <= 1:
        return a[..., None] if rows else a[..., None, :]
    return reshape(a, (*a.shape[:first], size_of(a.shape[first:second]), size_of(a.shape[second:])))


def _multiply(first, second, needed):
    """`needed` are the labels that the result and the later terms have, in the order that they are wanted."""
    first, second = _summed(first, (*needed, *second[1])), _summed(second, (*needed, *first[1]))
    shared = _among(first[1], second[1])
    stack, inner = _among(needed, shared), _without(shared, needed)
    rows, columns = _without(first[1], shared), _without(second[1], shared)
    if not inner or not (rows or columns):
        order = (*_among(needed, (*first[1], *second[1])), *inner)
        return _summed((asarray(_arranged(first, order) * _arranged(second, order)), order), needed)
    if rows and columns and needed.index(columns[0]) < needed.index(rows[0]):
        first, second, rows, columns = second, first, columns, rows
    a, b = _as_matrices(first, stack, rows, inner), _as_matrices(second, stack, inner, columns)
    labels = (*stack, *rows, *columns)
    shape = tuple(_extent(label, (first if label in first[1] else second,)) for label in labels)
    return reshaped(matrix_product(a, b, shape[: len(stack)], a.dtype), shape), labels


def _contract(term, others, output):
    """It takes next a term that shares a label, since an outer product would be large."""
    if not others:
        return _arranged(_summed(term, output), output)
    at = (*(at for at in unrolled(len(others)) if _among(others[at][1], term[1])), 0)[0]
    rest = others[:at] + others[at + 1 :]
    needed = _distinct((*output, *_joined(tuple(labels for _, labels in rest))))
    return _contract(_multiply(term, others[at], needed), rest, output)


def einsum(subscripts, *operands, out=None, dtype=None, optimize=False):
    if kind_of(subscripts) != "str" or not is_constant(subscripts):
        refuse(None, "einsum needs a string of subscripts that is known at compile time", 'write it as "ij,jk->ik"')
    arrays = tuple(asarray(operand) for operand in operands)
    inputs, output = _parse(subscripts, arrays)
    common = dtype_of(arrays[0])
    for a in arrays:
        common = promote_types(common, a)
    if kind_of(out) == "array":
        common = promote_types(common, out)
    common = common if dtype is None else as_dtype(dtype)
    terms = tuple(_diagonal(asarray(arrays[i], common), inputs[i], i) for i in unrolled(len(arrays)))
    terms = tuple(_stretched(term, terms) for term in terms)
    result = _contract(terms[0], terms[1:], output)
    return deliver(result if output else load(result, ()), out)
