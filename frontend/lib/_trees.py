"""Trees: nests of tuples, lists, dicts and None, whose leaves are anything else."""

from _akc import describe, is_list_display, kind_of, make, named_tuple, refuse, tuple_length, tuple_names, unrolled
from _dicts import dict


def _require_alike(tree, others):
    for other in others:
        is_sequence = kind_of(tree) == "list" and kind_of(other) == "tuple" and is_list_display(other)
        is_display = kind_of(other) == "list" and kind_of(tree) == "tuple" and is_list_display(tree)
        if kind_of(other) != kind_of(tree) and not is_sequence and not is_display:
            refuse(ValueError, f"the trees differ: one has {describe(tree)} where another has {describe(other)}")
        if tree is not None and len(other) != len(tree):
            raise ValueError(f"the trees differ: one has {len(tree)} children where another has {len(other)}")


def tree_map(function, tree, *others, is_leaf=None):
    """The tree of function(leaf, *what the others have in its place)."""
    kind = kind_of(tree)
    if kind not in ("none", "tuple", "list", "dict") or (is_leaf is not None and is_leaf(tree)):
        return function(tree, *others)
    _require_alike(tree, others)

    def child(key):
        return tree_map(function, tree[key], *(other[key] for other in others), is_leaf=is_leaf)

    if kind == "none":
        return None
    if kind == "list":
        return [child(i) for i in range(len(tree))]
    if kind == "dict":
        return make(dict, tree.keys(), tuple(child(key) for key in tree.keys()))
    children = tuple(child(i) for i in unrolled(tuple_length(tree)))
    return children if tuple_names(tree) is None else named_tuple(children, tuple_names(tree))


def tree_fold(function, total, tree, *others):
    """total = function(total, leaf, *what the others have in its place), for each leaf in turn."""
    kind = kind_of(tree)
    if kind not in ("none", "tuple", "list", "dict"):
        return function(total, tree, *others)
    _require_alike(tree, others)
    if kind != "none":
        keys = range(len(tree)) if kind == "list" else tree.keys() if kind == "dict" else unrolled(tuple_length(tree))
        for key in keys:
            total = tree_fold(function, total, tree[key], *(other[key] for other in others))
    return total
