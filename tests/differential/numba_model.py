"""Numba's and CUDA's rules on CPython and NumPy: scalars widen, stores wrap, and a thread waits at a barrier."""

import ast
import operator
import sys
from itertools import product
from types import SimpleNamespace

import numpy as np
from greenlet import getcurrent, greenlet
from kernel_model import WARP, run_block
from plain_numba import decorator

OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and_", ast.BitOr: "or_",
    ast.BitXor: "xor", ast.MatMult: "matmul",
}  # fmt: skip
TYPE_NAMES = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split()
COLLECTIVES = """syncthreads syncthreads_count syncwarp shfl_sync shfl_up_sync shfl_down_sync shfl_xor_sync ballot_sync
any_sync all_sync match_any_sync""".split()
PYTHON_NUMBERS = {bool: np.bool_, int: np.int64, float: np.float64}


def typed(value):
    return PYTHON_NUMBERS[type(value)](value) if type(value) in PYTHON_NUMBERS else value


def common_type(name, a, b):
    kinds = a.dtype.kind + b.dtype.kind
    if "f" in kinds or name == "truediv":
        is_single = a.dtype == np.float32 and (b.dtype == np.float32 or name == "pow" and kinds != "ff")
        return np.float32 if is_single else np.float64
    if kinds == "bb" and name in ("and_", "or_", "xor"):
        return np.bool_
    return np.uint64 if kinds == "uu" or kinds[0] == "u" and name.endswith("shift") else np.int64


def binary(name, a, b):
    a, b = typed(a), typed(b)
    if isinstance(a, np.generic) and isinstance(b, np.generic):
        wide = common_type(name, a, b)
        a, b = wide(a), wide(b)
    return getattr(operator, name)(a, b)


def updated(name, old, operand):
    new = binary(name, old, operand)
    if not isinstance(old, np.ndarray):
        return new
    old[...] = new
    return old


def store(array, index, value):
    array[index] = np.asarray(value).astype(array.dtype) if isinstance(array, np.ndarray) else value


def call(name, *arguments):
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def loaded(target):
    return ast.parse(ast.unparse(target), mode="eval").body


class NumbaRules(ast.NodeTransformer):
    """Sends each operator and each store through the functions above."""

    def visit_BinOp(self, node):
        return call("_binary", ast.Constant(OPERATORS[type(node.op)]), self.visit(node.left), self.visit(node.right))

    def visit_AugAssign(self, node):
        value = call("_updated", ast.Constant(OPERATORS[type(node.op)]), loaded(node.target), node.value)
        return self.visit(ast.Assign([node.target], value))

    def visit_Assign(self, node):
        self.generic_visit(node)
        if len(node.targets) > 1 or not isinstance(target := node.targets[0], ast.Subscript):
            return node
        index = ast.Subscript(ast.Name("_index", ast.Load()), target.slice, ast.Load())
        return ast.Expr(call("_store", target.value, index, node.value))


def atomic(combine):
    def apply(array, index, value):
        old = array[index]
        store(array, index, combine(old, np.asarray(value).astype(array.dtype)[()]))
        return old

    return apply


def unwritten(shape, dtype):
    return np.full(shape, 113, dtype)


class Cuda:
    """The module `numba.cuda`, as the thread that is running sees it."""

    jit = staticmethod(decorator)
    warpsize = WARP
    local = SimpleNamespace(array=unwritten)
    atomic = SimpleNamespace(
        add=atomic(operator.add),
        sub=atomic(operator.sub),
        min=atomic(min),
        max=atomic(max),
        and_=atomic(operator.and_),
        or_=atomic(operator.or_),
        xor=atomic(operator.xor),
        exch=atomic(lambda _, new: new),
    )

    def __getattr__(self, name):
        if name in COLLECTIVES:
            return lambda *arguments: getcurrent().parent.switch((name, *arguments))
        return getattr(getcurrent().place, name)

    @property
    def shared(self):
        def array(shape, dtype):
            line = sys._getframe(1).f_lineno
            return self.shared_arrays.setdefault(line, unwritten(shape, dtype))

        return SimpleNamespace(array=array)

    @staticmethod
    def popc(bits):
        return (int(bits) & 0xFFFFFFFF).bit_count()

    def grid(self, rank):
        axes = zip(self.threadIdx, self.blockIdx, self.blockDim, strict=True)
        return leading([thread + block * size for thread, block, size in axes], rank)

    def gridsize(self, rank):
        return leading([blocks * size for blocks, size in zip(self.gridDim, self.blockDim, strict=True)], rank)


def leading(values, rank):
    return values[0] if rank == 1 else tuple(values[:rank])


class Dim3(tuple):
    x, y, z = (property(operator.itemgetter(axis)) for axis in range(3))


class Thread:
    """What run_block expects of a generator."""

    def __init__(self, work, place):
        self.greenlet = greenlet(lambda _: work())
        self.greenlet.place = place

    def send(self, value):
        waits_at = self.greenlet.switch(value)
        if self.greenlet.dead:
            raise StopIteration
        return waits_at


def positions(sizes):
    return [Dim3(position[::-1]) for position in product(*map(range, sizes[::-1]))]


def launch(kernel, grid, block, arguments):
    grid, block = Dim3((*grid, 1, 1)[:3]), Dim3((*block, 1, 1)[:3])
    for block_index in positions(grid):
        common = {"gridDim": grid, "blockDim": block, "blockIdx": block_index, "shared_arrays": {}}
        run_block(
            [
                Thread(lambda: kernel(*arguments), SimpleNamespace(threadIdx=index, laneid=number % WARP, **common))
                for number, index in enumerate(positions(block))
            ]
        )


def load(source):
    """The globals of a Numba file."""
    types = {name: getattr(np, name) for name in TYPE_NAMES} | {"boolean": np.bool_}
    numba = SimpleNamespace(njit=decorator, jit=decorator, prange=range, cuda=Cuda(), **types)
    scope = {"_binary": binary, "_updated": updated, "_store": store, "_index": np.s_}
    tree = ast.fix_missing_locations(NumbaRules().visit(ast.parse(source)))
    real = sys.modules.get("numba")
    sys.modules["numba"] = numba
    try:
        exec(compile(tree, "<sample>", "exec"), scope)
    finally:
        del sys.modules["numba"]
        sys.modules.update({"numba": real} if real else {})
    return scope
