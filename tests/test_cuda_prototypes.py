"""runtime/driver.def stands in for cuda.h, so every row of it must agree with the real header."""

import subprocess
from pathlib import Path

DEFINITIONS = Path(__file__).parent.parent / "runtime/driver.def"

# cuda.h gives a function its versioned symbol by a macro, which TEXT expands.
CHECKS = """
#include <cuda.h>
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define SAME(a, b) __builtin_types_compatible_p(a, b)
#define TYPE(name, definition) _Static_assert(SAME(name, definition), #name);
#define CONSTANT(name, value) _Static_assert(name == value, #name);
#define FUNCTION(name, symbol, parameters) \\
    _Static_assert(SAME(__typeof__(&name), CUresult (*) parameters), #name); \\
    _Static_assert(__builtin_strcmp(TEXT(name), #symbol) == 0, #symbol);
"""


def complaints(cuda_header, definitions):
    command = ["cc", "-fsyntax-only", "-I", cuda_header.parent, "-x", "c", "-"]
    result = subprocess.run(command, input=CHECKS + definitions, capture_output=True, text=True)
    return result.stderr if result.returncode else ""


def test_every_row_agrees(cuda_header):
    assert complaints(cuda_header, DEFINITIONS.read_text()) == ""


def test_wrong_rows_are_noticed(cuda_header):
    for row in [
        "TYPE(CUdeviceptr, unsigned)",
        "CONSTANT(CUDA_ERROR_NO_DEVICE, 101)",
        "FUNCTION(cuMemAlloc, cuMemAlloc_v2, (CUdeviceptr *, unsigned))",
        "FUNCTION(cuMemAlloc, cuMemAlloc, (CUdeviceptr *, size_t))",
    ]:
        assert "static assertion failed" in complaints(cuda_header, row)
