"""Trees: nests of tuples, lists, dicts and None, whose leaves are anything else. A dict's keys go in sorted order."""

from _akc import (
    describe,
    is_list_display,
    kind_of,
    list_of,
    named_tuple,
    new_dict,
    prefer_static,
    sorted_constants,
    tuple_length,
    tuple_names,
    unrolled,
)


def _node_kind(tree, is_leaf):
    """None for a leaf."""
    kind = kind_of(tree)
    if kind != "tuple" and kind != "dict" and kind != "list" and kind != "none":
        return None
    if is_leaf is not None and is_leaf(tree):
        return None
    if kind == "list":
        prefer_static(tree)
    return "list" if kind == "tuple" and is_list_display(tree) else kind


def _keys_of(tree, kind, others):
    for other in others:
        if _node_kind(other, None) != kind:
            raise ValueError(f"the trees differ: one has {describe(tree)} where another has {describe(other)}")
        if kind == "dict" and sorted_constants(tree.keys()) != sorted_constants(other.keys()):
            raise ValueError(f"the trees differ: one has the keys {tree._keys} where another has {other._keys}")
        if tree is not None and len(other) != len(tree):
            raise ValueError(f"the trees differ: one has {len(tree)} children where another has {len(other)}")
    if kind_of(tree) == "tuple":
        return unrolled(tuple_length(tree))
    return sorted_constants(tree.keys()) if kind == "dict" else () if tree is None else range(len(tree))


def _children(trees, key):
    children = ()
    for tree in trees:
        children += (tree[key],)
    return children


def tree_map(function, tree, *others, is_leaf=None):
    """The tree of function(leaf, *what the others have in its place)."""
    kind = _node_kind(tree, is_leaf)
    if kind is None:
        return function(tree, *others)
    keys, children = _keys_of(tree, kind, others), ()
    if kind_of(tree) == "list":
        return [tree_map(function, tree[i], *_children(others, i), is_leaf=is_leaf) for i in keys]
    for key in keys:
        children += (tree_map(function, tree[key], *_children(others, key), is_leaf=is_leaf),)
    if kind == "tuple":
        return children if tuple_names(tree) is None else named_tuple(children, tuple_names(tree))
    return new_dict(keys, children) if kind == "dict" else list_of(children) if kind == "list" else None


def tree_fold(function, total, tree, *others, is_leaf=None):
    """total = function(total, leaf, *what the others have in its place), for each leaf in turn."""
    kind = _node_kind(tree, is_leaf)
    if kind is None:
        return function(total, tree, *others)
    for key in _keys_of(tree, kind, others):
        total = tree_fold(function, total, tree[key], *_children(others, key), is_leaf=is_leaf)
    return total


def tree_thread(function, state, tree):
    """As tree_map, for a function(state, leaf) that gives the next state and the new leaf."""

    def step(leaf):
        nonlocal state
        state, new = function(state, leaf)
        return new

    return tree_map(step, tree)


def map_with_prefix(function, prefix, tree):
    """The tree of function(option, leaf), where each leaf or None in the prefix is the option of a whole subtree."""

    def subtree(option, part):
        return tree_map(lambda leaf: function(option, leaf), part)

    return tree_map(subtree, prefix, tree, is_leaf=lambda option: option is None)
