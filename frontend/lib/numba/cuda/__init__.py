"""numba.cuda: kernels, their threads, and device arrays."""

import _akc
from _akc import kind_of

from numba._left_out import cuda_advice as _advice
from numba._signatures import parse as _parse
from numba.cuda._cooperation import *
from numba.cuda._device import *
from numba.cuda._memory import *
from numba.cuda._reduce import *
from numba.cuda._scalars import *
from numba.cuda._streams import *
from numba.cuda._threads import *


def jit(
    func_or_sig=None,
    device=False,
    inline=False,
    *,
    fastmath=False,
    cache=False,
    debug=False,
    opt=True,
    lineinfo=False,
    max_registers=None,
    launch_bounds=None,
    forceinline=False,
    boundscheck=None,
):
    def decorate(function, signatures=None):
        function = _akc.set_kernel(_akc.set_jit(function), not device)
        function = _akc.set_unchecked(_akc.set_fast_math(function, fastmath), boundscheck is False)
        return _akc.set_signatures(function, signatures)

    if kind_of(func_or_sig) == "function":
        return decorate(func_or_sig)
    signatures = _parse(func_or_sig)
    return lambda function: decorate(function, signatures)
