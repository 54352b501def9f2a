"""jax.tree_util: the older names of jax.tree."""

import dataclasses
from functools import partial as Partial

from _akc import attribute_of, mix_in, store_attribute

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
    "register_dataclass",
    "register_pytree_node",
    "register_pytree_node_class",
    "tree_all",
    "tree_flatten",
    "tree_leaves",
    "tree_map",
    "tree_reduce",
    "tree_structure",
    "tree_transpose",
    "tree_unflatten",
)


class _Node:
    _is_tree_node = True


def register_pytree_node(nodetype, flatten_func, unflatten_func):
    store_attribute(nodetype, "__options__", (flatten_func, unflatten_func))
    mix_in(nodetype, _Node)


def register_pytree_node_class(cls):
    register_pytree_node(cls, cls.tree_flatten, cls.tree_unflatten)
    return cls


def _fields_of(data, static, node):
    return tuple(attribute_of(node, name) for name in data), tuple(attribute_of(node, name) for name in static)


def _from_fields(cls, names, static, data):
    return cls(**dict(zip(names, data + static)))


def register_dataclass(nodetype, data_fields=None, meta_fields=None):
    fields = dataclasses.fields(nodetype)
    static = tuple(one.name for one in fields if one.metadata is not None and one.metadata.get("static", False))
    static = static if meta_fields is None else tuple(meta_fields)
    data = tuple(one.name for one in fields if one.name not in static) if data_fields is None else tuple(data_fields)

    register_pytree_node(nodetype, Partial(_fields_of, data, static), Partial(_from_fields, nodetype, data + static))
    return nodetype


def _advice(name):
    if "register" in name:
        return "use register_dataclass, register_pytree_node or register_pytree_node_class"
    if "path" in name or name == "keystr":
        return "loop over the items of the dicts and lists"
    return "use jax.tree.map" if name == "tree_multimap" else None
