"""Random CUDA kernels with barriers, warp operations and early returns. They have no races or undefined results."""

import random
from dataclasses import dataclass, replace

MOST_THREADS = 96
SHAPES = [(1,), (7,), (32,), (40,), (64,), (77,), (96,), (8, 8), (16, 3), (5, 7), (3, 16), (4, 3, 5)]
VARIABLES = ["a", "b", "c"]
FINISH = "out[cuda.blockIdx.x * n + t] = a + 1009 * (b + 1009 * (c + 1009 * (u + own[t % 4])))"
START = f"""s = cuda.shared.array({MOST_THREADS}, np.int64)
spare = cuda.shared.array({MOST_THREADS + 1}, np.int64)
own = cuda.local.array(4, np.int64)
other = cuda.local.array(4, np.int64)
n = cuda.blockDim.x * cuda.blockDim.y * cuda.blockDim.z
t = (cuda.threadIdx.z * cuda.blockDim.y + cuda.threadIdx.y) * cuda.blockDim.x + cuda.threadIdx.x
a, b, c, u = x[t], t, 5, 1
s[t], spare[t] = a, t
for k in range(4):
    own[k], other[k] = k + t, a
cuda.syncthreads()""".splitlines()


@dataclass(frozen=True)
class Place:
    depth: int = 0
    is_whole_block: bool = True  # every live thread gets here
    mask: str | None = "0xFFFFFFFF"  # the lanes that get here, if they are known
    in_loop: bool = False  # one that the same threads entered


def indent(lines):
    return ["    " + line for line in lines]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.uses_warps = self.random.random() < 0.7

    def pick(self, *options):
        return self.random.choice(options)

    def small(self, most=40):
        return self.random.randrange(most)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def variable(self):
        return self.pick(*VARIABLES)

    def uniform(self):
        return self.pick("u", "cuda.blockIdx.x", "n // 2", f"x[{self.small()}]", "x[u]", f"{self.small()}")

    def value(self):
        atom = self.pick(self.variable(), "t", self.uniform(), "x[t]", "s[t]", f"own[{self.variable()} % 4]", "own[2]")
        return f"({self.variable()} * {self.small()} + {atom}) % 1009"

    def test(self):
        axis = f"cuda.threadIdx.{self.pick('x', 'x', 'y')}"
        relation = self.pick("<", "<=", ">", ">=", "==", "!=")
        return self.pick(
            f"{self.variable()} % {2 + self.small(3)} == 0",
            f"t {relation} {self.small()}",
            f"{self.uniform()} % 50 {relation} t - {self.small(4)}",
            f"{axis} {relation} {self.small(6)} {self.pick('and', 'or')} t + 3 < n",
        )

    def assignment(self, place):
        target = self.pick(*VARIABLES, *VARIABLES, "s[t]", f"own[{self.variable()} % 4]", "own[1]")
        return self.pick(*[[f"{target} = {self.value()}"]] * 9, ["own, other = other, own"])

    def exchange(self, place):
        target, barrier = self.variable(), "cuda.syncthreads()"
        return self.pick(
            [barrier, f"{target} = s[{self.value()} % n]", barrier],
            [barrier, f"if t < n // 2 and ({self.test()}):", "    s[t] = (s[t] + s[t + n // 2]) % 1009", barrier],
            [barrier, f"cuda.atomic.add(s, {target} % n, 1)", barrier],
            [barrier, "s, spare = spare, s"],
            [f"u = cuda.syncthreads_count({self.test()})"],
            [f"u = (u * 3 + {self.uniform()}) % 50"],
            [barrier],
        )

    def warp_operation(self, place):
        got, members, mask = self.name("got"), self.name("members"), place.mask
        operand = self.pick(f"{self.small(32)}", "u % 32", f"{self.variable()} % 32")
        mode, source = self.pick(
            ("", ""), ("up_", "cuda.laneid - "), ("down_", "cuda.laneid + "), ("xor_", "cuda.laneid ^ ")
        )
        shuffle = [
            f"{got} = cuda.shfl_{mode}sync({mask}, {self.pick(self.variable(), self.value(), 't')}, {operand})",
            f"{members} = cuda.ballot_sync({mask}, True)",
            f"if not 0 <= {source}{operand} < 32 or {members} >> ({source}{operand}) & 1:",
            f"    {self.variable()} = {got}",
        ]
        vote = self.pick(*(f"{name}_sync({mask}, {self.test()})" for name in ("ballot", "any", "all")))
        vote = self.pick(vote, vote, f"match_any_sync({mask}, {self.variable()} % 3)")
        counted = [f"{got} = cuda.{vote}", f"{self.variable()} = ({self.variable()} + {got}) % 1009"]
        return self.pick(shuffle, shuffle, counted, [f"cuda.syncwarp({mask})"])

    def leave(self, place):
        return [
            f"if {self.pick(self.test(), self.uniform() + ' % 5 == 0')} and {self.test()}:",
            *indent([FINISH, "return"]),
        ]

    def jump(self, place):
        test = f"{self.uniform()} % 3 == 0" if place.mask or place.is_whole_block else self.test()
        return [f"if {test}:", f"    {self.pick('break', 'continue')}"]

    def branch(self, place):
        inner, head = replace(place, is_whole_block=False, in_loop=False, mask=None), []
        test, arms = self.test(), [inner, inner]
        kind = self.small(4)
        if kind == 0:
            test, arms = f"{self.uniform()} % 2", [place, place]
        elif kind == 1:
            test, arms = f"t // 32 == {self.small(2)}", [replace(inner, mask=place.mask)] * 2
        elif kind == 2 and place.mask:
            masks = self.name("mask"), self.name("mask")
            head = [f"{masks[0]} = cuda.ballot_sync({place.mask}, {test})"]
            head += [f"{masks[1]} = cuda.ballot_sync({place.mask}, not ({test}))"]
            arms = [replace(inner, mask=mask) for mask in masks]
        otherwise = ["else:", *self.suite(arms[1])] if self.small(2) else []
        return [*head, f"if {test}:", *self.suite(arms[0]), *otherwise]

    def loop(self, place):
        k, inner, kind = self.name("k"), replace(place, in_loop=True), self.pick(0, 1, 2, 3, 4, 4)
        apart = replace(inner, is_whole_block=False)
        if kind == 0:
            tail = indent([f"if {self.test()}:", "    continue", f"c = (c + {k}) % 1009"])
            return [f"for {k} in range({self.uniform()} % 4):", *self.suite(inner), *tail]
        if kind == 1:
            return [f"{k} = {self.uniform()} % 7", f"while {k}:", f"    {k} //= 2", *self.suite(inner)]
        if kind == 2:
            bounds = self.pick("t // 32, 3", "cuda.laneid, 32 * (t // 32 + 1), 32", "2, t // 32, -1")
            return [f"for {k} in range({bounds}):", f"    b = (b + {k}) % 1009", *self.suite(apart)]
        if kind == 4 and self.small(2):
            bounds = f"cuda.threadIdx.x + {self.small(3)}, {self.uniform()} % 200, {self.pick('33', 'cuda.blockDim.x')}"
            return [f"for {k} in range({bounds}):", f"    b = (b + {k}) % 1009", *self.suite(replace(apart, mask=None))]
        if kind == 3 and place.mask:
            mask = self.name("mask")
            head = [f"{mask} = cuda.ballot_sync({mask}, {k} > 0)", f"if {k} <= 0:", "    break", f"{k} -= 1"]
            body = self.suite(replace(apart, mask=mask, in_loop=False))
            return [f"{k}, {mask} = {self.variable()} % 4, {place.mask}", "while True:", *indent(head), *body]
        return [f"for {k} in range({self.variable()} % 3):", *self.suite(replace(apart, mask=None))]

    def statements(self, place, count):
        kinds = [self.assignment] * 3 + [self.leave] * (self.small(3) == 0) + [self.jump] * place.in_loop
        kinds += [self.exchange] * 3 * place.is_whole_block + [self.warp_operation] * 3 * bool(place.mask)
        kinds += [self.branch, self.loop] * max(0, 3 - place.depth)
        return [line for _ in range(count) for line in self.pick(*kinds)(place)]

    def suite(self, place):
        return indent(self.statements(replace(place, depth=place.depth + 1), 1 + self.small(2)))


def random_kernel(name, seed):
    """The source of a kernel that takes (x, out), and the shapes of the blocks to launch it with."""
    writer = Writer(seed)
    body = [*writer.statements(Place() if writer.uses_warps else Place(mask=None), 4), FINISH]
    if writer.small(4) == 0:
        body = [f"if {writer.test()}:", *indent(writer.statements(Place(1, mask=None), 3)), "    " + FINISH]
    source = "\n".join(["@cuda.jit", f"def {name}(x, out):", *indent(START + body), ""])
    return source, writer.random.sample(SHAPES, writer.pick(1, 1, 2))
