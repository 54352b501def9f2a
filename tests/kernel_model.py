"""CUDA's rules for barriers and warp operations, on CPython. A thread is a generator that yields what it waits at."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np

WARP = 32
COLLECTIVE = re.compile(r"cuda\.(sync\w+|\w+_sync)\((.*)\)$", re.M)
UNDEFINED = -(10**9)


def as_int32(bits):
    return (bits & 0x7FFFFFFF) - (bits & 0x80000000)


def warp_result(name, lane, arguments):
    """`arguments` has those of each member, by lane, without the mask."""
    own = arguments[lane]
    if name == "syncwarp":
        return None
    if name.startswith("shfl"):
        operand = own[1] % WARP
        source = {"sync": operand, "up": lane - operand, "down": lane + operand, "xor": lane ^ operand}[
            name.split("_")[1]
        ]
        return own[0] if not 0 <= source < WARP else arguments.get(source, [UNDEFINED])[0]
    if name == "match_any_sync":
        return as_int32(sum(1 << other for other, theirs in arguments.items() if theirs[0] == own[0]))
    votes = {other: bool(theirs[0]) for other, theirs in arguments.items()}
    ballot = as_int32(sum(vote << other for other, vote in votes.items()))
    return {"ballot_sync": ballot, "any_sync": any(votes.values()), "all_sync": all(votes.values())}[name]


def releases(waiting):
    """What each thread that can go on is given."""
    if all(name.startswith("syncthreads") for name, *_ in waiting.values()):
        return dict.fromkeys(waiting, sum(any(votes) for _, *votes in waiting.values()))
    given = {}
    for thread, (name, *arguments) in waiting.items():
        if name.startswith("syncthreads"):
            continue
        first = thread - thread % WARP
        members = [first + lane for lane in range(WARP) if arguments[0] >> lane & 1 and first + lane in waiting]
        if all(waiting[member][:2] == (name, arguments[0]) for member in members):
            given[thread] = warp_result(name, thread - first, {m - first: waiting[m][2:] for m in members})
    assert given, "the kernel would hang"
    return given


def run_block(threads):
    waiting, given = {}, dict.fromkeys(range(len(threads)))
    while given:
        for thread, value in given.items():
            try:
                waiting[thread] = threads[thread].send(value)
            except StopIteration:
                waiting.pop(thread, None)
        given = releases(waiting)


def atomic_add(array, index, value):
    array[index] += value


def launch(source, name, blocks, shape, *arguments):
    """Runs a kernel in which each collective ends its line, and each shared array has a size of its own."""
    source = COLLECTIVE.sub(r'(yield ("\1", \2))', source).replace("@cuda.jit\n", "")
    scope = {"np": np}
    exec(source.replace(f"def {name}(", f"def {name}(cuda, "), scope)
    sizes = (*shape, 1, 1)[:3]
    for block in range(blocks):
        arrays, threads = {}, []
        for z, y, x in product(*map(range, sizes[::-1])):
            cuda = SimpleNamespace(
                threadIdx=SimpleNamespace(x=x, y=y, z=z),
                blockIdx=SimpleNamespace(x=block),
                blockDim=SimpleNamespace(x=sizes[0], y=sizes[1], z=sizes[2]),
                laneid=len(threads) % WARP,
                shared=SimpleNamespace(array=lambda size, _, known=arrays: known.setdefault(size, [UNDEFINED] * size)),
                local=SimpleNamespace(array=lambda size, _: [UNDEFINED] * size),
                atomic=SimpleNamespace(add=atomic_add),
            )
            threads.append(scope[name](cuda, *arguments))
        run_block(threads)
