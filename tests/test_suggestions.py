"""A misspelt or forgotten name gets a hint that names what was meant."""

from pathlib import Path

import pytest

HEADER = "import numpy as np\nfrom numba import cuda, njit\na, N = np.ones(2), 3\n"
STRUCT = "import warp as wp\n@wp.struct\nclass S:\n    mass: float\n"
MEANT = {
    "def f(alpha): return alpah\nf(1)": "alpha",
    "n": "N",
    "pirnt(1)": "print",
    "true": "True",
    "from math import *\nsqr(2)": "sqrt",
    "from numpy import *\nlinspce(0, 1)": "linspace",
    "np.linspce(0, 1)": "linspace",
    "np.NaN + 1": "nan",
    "np.radnom.rand()": "random",
    "from numba import cdua\ncdua.grid(1)": "cuda",
    "import numpy.linlag as la\nla.norm(a)": "linalg",
    "import nunpy\nnunpy.ones(1)": "numpy",
    "import helper\nhelper.rate": "helpers",
    "from helpers import rtae\nrtae + 1": "rate",
    "a.shpae": "shape",
    "a.t": "T",
    "np.random.default_rng().nromal()": "normal",
    STRUCT + "S().mas": "mass",
    "from collections import namedtuple\nnamedtuple('P', 'mass speed')(1, 2).sped": "speed",
    "a.sum(axes=0)": "axis",
    "@njit(paralel=True)\ndef f(): pass\nf()": "parallel",
    "a.astype('flaot32')": "float32",
    "@njit('flaot64(float64)')\ndef f(x): return x\nf(1)": "float64",
}
ADVICE = {
    "jnp.ones(2)": "add `import jax.numpy as jnp`",
    "math.pi": "add `import math`",
    "sqrt(2)": "add `from math import sqrt`",
    "prange(2)": "add `from numba import prange`",
    "np.float(2)": "write float or np.float64",
    "get_ipython().run_line_magic('run', 'x')": "cannot run this notebook command",
    "import scipy\nscipy.pi": "akc runs no Python packages",
}
OPTIONS = {
    "--emitt=ptx": "--emit",
    "--dev=cpu": "--device",
    "--output=a.npy": "--out",
    "--emit=PTX": "ptx",
    "--device=gup": "gpu",
    "--entry=Total": "total",
}


@pytest.fixture
def hint_for(akc, tmp_path):
    def run(source, *args):
        Path(tmp_path, "helpers.py").write_text("rate = 1\n")
        Path(tmp_path, "f.py").write_text(HEADER + source)
        result = akc(tmp_path / "f.py", *args)
        assert result.returncode != 0
        return result.stderr.partition("\nhint: ")[2]

    return run


@pytest.mark.parametrize("source", MEANT, ids=MEANT.values())
def test_the_nearest_name(hint_for, source):
    assert hint_for(source) == f"did you mean '{MEANT[source]}'?\n"


@pytest.mark.parametrize("source", ADVICE)
def test_what_to_add_or_write(hint_for, source):
    assert ADVICE[source] in hint_for(source)


@pytest.mark.parametrize("word", OPTIONS)
def test_options(hint_for, word):
    assert hint_for("def total(): pass", word).startswith(f"did you mean '{OPTIONS[word]}'?")


def test_nothing_is_suggested_for_a_name_like_no_other(hint_for):
    assert hint_for("x") == hint_for("velocity") == ""
