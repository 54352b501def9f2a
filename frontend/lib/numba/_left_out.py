"""What to write in place of the parts of Numba that akc does not have."""

from numpy._left_out import look_up

_NUMBA = (
    ("vectorize", "call an @njit function of numbers in a prange loop, or write an array expression"),
    ("guvectorize", "call an @njit function on each row in a prange loop"),
    ("stencil", "write the neighbours as slices, or loop over the interior with prange"),
    ("Dict DictType", "use an array indexed by the key, or a list of tuples"),
    ("experimental jitclass", "keep the fields in arrays or tuples, and write the methods as functions"),
    ("objmode", "call the code directly: compiled functions can print, format and read the clock"),
    ("cfunc overload intrinsic", "write a plain @njit function"),
    ("set_parallel_chunksize parallel_chunksize", "leave it out: akc shares out the iterations itself"),
    ("float16", "use float32"),
)

_COOPERATION = "pass the values through a device array, from one launch to the next"
_CUDA = (
    ("shared", "use a device array with a row for each block, and end the kernel where the threads must wait"),
    ("local", "use variables or a tuple, or a device array with a row for each thread"),
    ("const", "pass the array as an argument, or read it as a global"),
    ("syncthreads syncwarp cg", "end the kernel there, and do the rest in a second launch"),
    ("threadfence threadfence_block threadfence_system", "end the kernel there: a launch sees all earlier writes"),
    ("syncthreads_count syncthreads_and syncthreads_or", "count with cuda.atomic.add, and read it in the next launch"),
    ("shfl_sync shfl_up_sync shfl_down_sync shfl_xor_sync", _COOPERATION),
    ("ballot_sync any_sync all_sync eq_sync activemask", _COOPERATION),
    ("laneid", "use cuda.threadIdx.x % 32 in a 1-D block"),
    ("popc", "use x.bit_count()"),
    ("clz ffs brev", "use x.bit_length(), or shifts in a loop"),
    ("reduce", "use the array's .sum(), .min() or .max(), or cuda.atomic.add in a kernel"),
    ("random", "give each thread a generator of its own, such as state = (state * 1103515245 + 12345) % 2**31"),
    ("libdevice", "use the math module"),
    ("gpus list_devices current_context", "leave it out: `akc --devices` lists the devices"),
    ("select_device", "choose the card with the CUDA_VISIBLE_DEVICES environment variable"),
)

_ATOMIC = (
    ("min max nanmin nanmax", "store a result for each thread, and take the array's .min() or .max()"),
    ("inc dec", "use cuda.atomic.add"),
    ("cas compare_and_swap exch", "claim a place with cuda.atomic.add, which returns the old value"),
    ("and_ or_ xor", "store a result for each thread, and combine them after the launch"),
)


def advice(name):
    return look_up(_NUMBA, name)


def cuda_advice(name):
    return look_up(_CUDA, name)


def atomic_advice(name):
    return look_up(_ATOMIC, name)
