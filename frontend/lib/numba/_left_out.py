"""What to write in place of the parts of Numba that akc does not have."""

from numpy._left_out import look_up

_NUMBA = (
    ("objmode", "call the code directly: compiled functions can print, format and read the clock"),
    ("cfunc overload intrinsic", "write a plain @njit function"),
    ("float16", "use float32"),
)

_CUDA = (
    ("from_cuda_array_interface open_ipc_array", "make the array with cuda.to_device or cuda.device_array"),
    ("external_stream", "use cuda.stream()"),
)


def advice(name):
    return look_up(_NUMBA, name)


def cuda_advice(name):
    return look_up(_CUDA, name)
