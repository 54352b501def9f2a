"""The names that the compiler's own library has for Python's modules, functions and classes."""

import sys
from types import ModuleType

PACKAGES = frozenset(
    "abc akc argparse bisect builtins cmath collections contextlib copy dataclasses enum functools gc glob "
    "heapq io itertools jax json logging math numba numpy operator os pathlib random statistics string sys "
    "textwrap time timeit types typing warnings warp".split()
)

# Where to look for an object that does not say where it is public.
_HOMES = (
    "builtins math cmath numpy numpy.random numpy.linalg numpy.fft numpy.lib.stride_tricks random time heapq functools "
    "itertools collections jax jax.numpy jax.nn jax.lax jax.random jax.numpy.linalg jax.scipy.special jax.scipy.linalg "
    "jax.tree_util jax.tree warp numba numba.typed numba.cuda numba.cuda.random os.path os"
).split()


class Named:
    """What only compiled code can use: `module.name` in the library."""

    def __init__(self, module: str, name: str) -> None:
        self._akc_name = (module, name)

    def __repr__(self) -> str:
        return f"<{'.'.join(self._akc_name)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._akc_name


def module_name(module: ModuleType) -> str | None:
    """akc's own top level mixes Numba's names with others, so its attributes are looked at one by one."""
    root, dot, rest = module.__name__.partition(".")
    if root == "akc":
        return "numba." + rest.removeprefix("core.").replace("errors", "core.errors") if dot else None
    return module.__name__.replace("numba.core.types", "numba.types") if root in PACKAGES else None


def _own_name(module: str, name: str) -> tuple[str, str]:
    if name in ("grad", "value_and_grad", "jvp", "vmap"):
        return "akc", name
    package = module.partition("._")[0].replace("akc", "numba", 1)
    return package, name


def library_name(thing: object) -> tuple[str, str] | None:
    """The module and the name."""
    if isinstance(thing, Named):
        return thing._akc_name
    name, module = getattr(thing, "__name__", None), getattr(thing, "__module__", None)
    if type(thing).__module__.startswith("numba.core.types"):
        return ("numba.types", str(thing)) if str(thing).isidentifier() else None
    name = name or getattr(thing, "key", None)  # as Warp's built-ins have it
    if not isinstance(name, str):
        return None
    if isinstance(module, str) and module.partition(".")[0] == "akc":
        return _own_name(module, name) if getattr(sys.modules[module], name, None) is thing else None
    for home in _HOMES:
        if home in sys.modules and vars(sys.modules[home]).get(name) is thing:
            return home, name
    is_public = isinstance(module, str) and module.partition(".")[0] in PACKAGES and "._" not in module
    return (str(module), name) if is_public and getattr(sys.modules.get(str(module)), name, None) is thing else None
