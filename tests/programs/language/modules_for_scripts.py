import argparse
import copy
import io
import json
import logging
import statistics
import sys
import textwrap
from collections import namedtuple

import numpy as np

parser = argparse.ArgumentParser("name", description="text")
parser.add_argument("path", nargs="?", default="in.npy")
parser.add_argument("-n", "--step-count", type=int, default="12")
parser.add_argument("-q", action="store_true")
parser.add_argument("--no-plot", dest="plot", action="store_false")
parser.add_argument_group("more").add_argument("--sizes", nargs="+", type=int, default=[1, 2])
parser.add_argument("--seed", type=int)
parser.set_defaults(rate=0.5)
args = parser.parse_args()
args.step_count += 1
print(args.path, args.step_count, args.q, args.plot, args.sizes, args.seed, args.rate)

log = logging.getLogger("solver")
log.info("not shown")
logging.basicConfig(level=logging.INFO, format="[%(levelname)-7s] %(name)s: %(message)s", stream=sys.stdout)


def work(n):
    log.debug("not shown %d", n)
    log.info("step %d of %s: %.2f", n, "three", n / 3)


for n in range(2):
    work(n)
logging.warning("100% sure")
log.setLevel(logging.ERROR)
work(3)

Point = namedtuple("Point", "x tags")


class Box:
    def __init__(self):
        self.values, self.size = np.zeros(2), 2


nest, box = {"rows": [[1], [2, 3]], "at": Point(1.5, [4])}, Box()
deep, shallow, deep_box, shallow_box = copy.deepcopy(nest), copy.copy(nest), copy.deepcopy(box), copy.copy(box)
nest["rows"][0].append(9)
nest["at"].tags.append(5)
box.values[0], box.size = 1, 3
print(deep, shallow, deep_box.values, shallow_box.values, shallow_box.size)

record = {"name": 'a "b"\\\n\té🙂', "sizes": [[1, 2], []], "pair": (1.5, None, True), "far": float("inf"), "none": {}}
print(json.dumps(record), json.dumps({k: k / 3 for k in range(3)}), json.dumps(np.float64(2)))
json.dump(record, sys.stdout, indent=2, sort_keys=True)
print(json.dumps([1, {"a": 2}], separators=(",", ":")))

data = [0.1 * k * k for k in range(1, 8)]
print(statistics.mean(data), statistics.fmean(data), statistics.median(data), statistics.median(data[1:]))
for spread in (statistics.stdev, statistics.pstdev, statistics.variance, statistics.pvariance):
    print(f"{spread(data):.13g}")

print(repr(textwrap.dedent("    a\n      b\n  \n    c\n")), repr(textwrap.dedent("\ta\n b")))
print(textwrap.indent("a\n\nb", "> "))
for text in ("a=b=é", "ab"):
    print(text.partition("="), text.rpartition("="), text.rsplit("=", 1), text.replace("=", "+", 1))
    print(text.removeprefix("a"), text.removesuffix("é"), text.translate(str.maketrans("abé", "xyz", "=")))
print(sorted(["b", "A", "c"], key=str.lower), list(map(str.strip, [" a ", "b "])))

stream = io.StringIO()
print("1 2", file=stream)
stream.write("3 4 # note\n")
print(repr(stream.getvalue()))
stream.seek(0)
print(np.loadtxt(stream), np.loadtxt(["1,2", "3,4"], int, delimiter=",", usecols=1))
print(np.genfromtxt(io.StringIO("a,b\n1,\nx,4\n"), delimiter=",", skip_header=1))
print(np.genfromtxt(["1,", "3,4"], delimiter=",", filling_values=0, unpack=True))

raw = np.arange(3, dtype=np.int16).tobytes()
print(raw, np.frombuffer(raw, np.int16), np.frombuffer(raw, np.uint8, 3, 2), np.frombuffer(np.ones(1), np.int64))

grid = np.arange(6).reshape(2, 3)
cells = [tuple(row) for row in np.argwhere(grid > 3).tolist()]
cells.append((0, 1))
print(cells, [int(grid[cell]) for cell in cells], (1, 2) in set(cells), np.array(cells[0]))
