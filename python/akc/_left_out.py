"""What to write in place of the parts of Numba that akc does not have."""

_ADVICE = {
    "Dict DictType": "use an array indexed by the key, or a list of tuples",
    "experimental jitclass": "keep the fields in arrays or tuples, and write the methods as functions",
    "objmode": "call the code directly: compiled functions can print, format and read the clock",
    "cfunc overload overload_method intrinsic generated_jit": "write a plain @njit function",
    "libdevice": "use the math module",
    "open_ipc_array": "make the array with cuda.to_device or cuda.device_array",
}


def missing(module: str, name: str) -> Exception:
    """An ImportError for what Numba has, since `from ... import` would drop the words of an AttributeError."""
    for names, advice in _ADVICE.items():
        if name in names.split():
            return ImportError(f"akc does not support {module}.{name}; {advice}")
    return AttributeError(f"akc does not support {module}.{name}, or it does not exist")
