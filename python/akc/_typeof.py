"""The Numba type of a value, and signatures as text."""

from typing import Any

import numpy as np

from akc import types
from akc._exchange import adapt
from akc._kinds import is_static


def from_dtype(dtype: Any) -> types.Number:
    return types.Number(np.dtype(dtype).name)


def _array_type(array: np.ndarray[Any, Any]) -> types.Array:
    layout = "C" if array.flags.c_contiguous else "F" if array.flags.f_contiguous else "A"
    return types.Array(from_dtype(array.dtype), array.ndim, layout, not array.flags.writeable)


def typeof(val: Any) -> types.Type:
    if val is None or isinstance(val, str):
        return types.none if val is None else types.unicode_type
    if isinstance(val, int | float | complex | np.number | np.bool):
        return from_dtype(np.asarray(val).dtype)
    if isinstance(val, np.ndarray):
        return _array_type(val)
    if type(val) is tuple:
        return types.Tuple(typeof(item) for item in val)
    if isinstance(val, list) and val:
        return types.ListType(typeof(val[0]))
    adapted = None if is_static(val) or isinstance(val, tuple | list | dict) else adapt(val)
    return typeof(adapted[0]) if adapted and not isinstance(adapted[0], tuple) else types._Opaque(val)


def _spell_one(signature: object) -> str:
    if isinstance(signature, str):
        return signature
    if isinstance(signature, types.Signature):
        return signature.spell()
    if isinstance(signature, tuple) and all(isinstance(each, types.Type) for each in signature):
        return "(" + "".join(f"{each.spell()}, " for each in signature) + ")"
    raise TypeError(f"{signature!r} is not a signature, such as 'float64(float64[:], int64)'")


def spell_signatures(signatures: object) -> list[str]:
    """From one signature or from several."""
    if signatures is None:
        return []
    is_several = isinstance(signatures, list | tuple) and any(
        isinstance(each, str | tuple | types.Signature) for each in signatures
    )
    several: Any = signatures if is_several or signatures == [] else [signatures]
    return [_spell_one(signature) for signature in several]


def parameters_of(signature: object) -> tuple[types.Type, ...]:
    """Text is evaluated among the types, as Numba does it."""
    parsed = eval(signature, {"__builtins__": {}}, vars(types)) if isinstance(signature, str) else signature
    if isinstance(parsed, types.Signature):
        return parsed.args
    if isinstance(parsed, tuple) and all(isinstance(each, types.Type) for each in parsed):
        return parsed
    raise TypeError(f"{signature!r} is not a signature, such as 'float64(float64[:], int64)'")
