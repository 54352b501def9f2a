"""Trees: nests of tuples, lists, dicts and None, whose leaves are anything else. A dict's keys go in sorted order.

An object is a node too if its class is registered. Its `__options__` are then a function that gives its children and
the rest of it, and one that makes it again from the rest and the children.
"""

import _akc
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
        if kind != "object" or not _akc.has_member(tree, "_is_tree_node"):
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


def _children_of_object(node):
    return tuple(type(node).__options__[0](node)[0])


def _opened(trees):
    return tuple(_children_of_object(node) for node in trees)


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
    if kind == "object":
        flatten, unflatten = type(tree).__options__
        mapped = tuple(tree_map(function, *parts, is_leaf=is_leaf) for parts in zip(*_opened((tree, *others))))
        return unflatten(flatten(tree)[1], mapped)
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
    if kind == "object":
        for parts in zip(*_opened((tree, *others))):
            total = tree_fold(function, total, *parts, is_leaf=is_leaf)
        return total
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


class _NodeMark:
    unflatten: object
    rest: object


def _with_marks(tree):
    """Each object becomes a pair of a mark and its children, which the compiler can stack."""

    def marked(node):
        if _node_kind(node, None) is None:
            return node
        flatten, unflatten = type(node).__options__
        return _NodeMark(unflatten, flatten(node)[1]), _with_marks(_children_of_object(node))

    return tree_map(marked, tree, is_leaf=lambda node: kind_of(node) == "object") if _akc.holds_object(tree) else tree


def _is_marked(node):
    return kind_of(node) == "tuple" and tuple_length(node) == 2 and kind_of(node[0]) == "_NodeMark"


def _without_marks(tree):
    def made(node):
        return node[0].unflatten(node[0].rest, _without_marks(node[1])) if _is_marked(node) else node

    return tree_map(made, tree, is_leaf=_is_marked) if _akc.holds_object(tree) else tree


def batch(count, body):
    return _without_marks(_akc.batch(count, lambda i: _with_marks(body(i))))


def preview(count, body):
    return _without_marks(_akc.preview(count, lambda i: _with_marks(body(i))))
