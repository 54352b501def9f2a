"""What to write in place of the parts of Numba that akc does not have."""

from numpy._left_out import look_up

_NUMBA = (
    ("Dict DictType", "use an array indexed by the key, or a list of tuples"),
    ("experimental jitclass", "keep the fields in arrays or tuples, and write the methods as functions"),
    ("objmode", "call the code directly: compiled functions can print, format and read the clock"),
    ("cfunc overload intrinsic", "write a plain @njit function"),
    ("float16", "use float32"),
)

_CUDA = (
    ("reduce", "use the array's .sum(), .min() or .max(), or cuda.atomic.add in a kernel"),
    ("random", "give each thread a generator of its own, such as state = (state * 1103515245 + 12345) % 2**31"),
    ("libdevice", "use the math module"),
    ("gpus list_devices current_context", "leave it out: `akc --devices` lists the devices"),
    ("select_device", "choose the card with the CUDA_VISIBLE_DEVICES environment variable"),
)


def advice(name):
    return look_up(_NUMBA, name)


def cuda_advice(name):
    return look_up(_CUDA, name)
