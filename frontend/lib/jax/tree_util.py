"""jax.tree_util: the older names of jax.tree."""

from functools import partial as Partial

from jax.tree import PyTreeDef
from jax.tree import all as tree_all
from jax.tree import flatten as tree_flatten
from jax.tree import leaves as tree_leaves
from jax.tree import map as tree_map
from jax.tree import reduce as tree_reduce
from jax.tree import structure as tree_structure
from jax.tree import transpose as tree_transpose
from jax.tree import unflatten as tree_unflatten

__all__ = (
    "Partial",
    "PyTreeDef",
    "tree_all",
    "tree_flatten",
    "tree_leaves",
    "tree_map",
    "tree_reduce",
    "tree_structure",
    "tree_transpose",
    "tree_unflatten",
)


def _advice(name):
    if "register" in name:
        return "keep the fields in a named tuple or a dict"
    if "path" in name or name == "keystr":
        return "loop over the items of the dicts and lists"
    return "use jax.tree.map" if name == "tree_multimap" else None
