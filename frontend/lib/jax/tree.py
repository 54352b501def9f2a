"""jax.tree."""

import _akc
from _akc import kind_of, list_of, refuse
from _trees import tree_fold, tree_map, tree_thread

__all__ = ("all", "flatten", "leaves", "map", "reduce", "structure", "transpose", "unflatten")


class _Leaf:
    def __repr__(self):
        return "*"

    def __operate__(symbol, left, right):
        if symbol in ("==", "!="):
            return (kind_of(left) == kind_of(right)) == (symbol == "==")


class PyTreeDef:
    _skeleton: object
    _only_reads = True

    @property
    def num_leaves(self):
        return tree_fold(lambda count, _: count + 1, 0, self._skeleton)

    def unflatten(self, leaves):
        leaves = leaves if _akc.has_member(leaves, "_item") else list(leaves)
        if len(leaves) != self.num_leaves:
            amount = "few" if len(leaves) < self.num_leaves else "many"
            raise ValueError(f"Too {amount} leaves for PyTreeDef; expected {self.num_leaves}, got {len(leaves)}")
        if kind_of(leaves) == "list":
            _akc.prefer_static(leaves)
        return tree_thread(lambda position, _: (position + 1, leaves._item(position)), 0, self._skeleton)

    def __operate__(symbol, left, right):
        if symbol in ("==", "!=") and kind_of(left) == kind_of(right):
            return _akc.operate(symbol, repr(left), repr(right))

    def __repr__(self):
        return f"PyTreeDef({self._skeleton!r})"


def map(f, tree, *rest, is_leaf=None):
    return tree_map(f, tree, *rest, is_leaf=is_leaf)


def leaves(tree, is_leaf=None):
    def unrolled(tree):
        return list_of(tree_fold(lambda found, leaf: (*found, leaf), (), tree, is_leaf=is_leaf))

    def collected(tree):
        found = []
        tree_fold(lambda _, leaf: found.append(leaf), None, tree, is_leaf=is_leaf)
        return found

    return _akc.either(unrolled, collected, tree)


def structure(tree, is_leaf=None):
    return PyTreeDef(tree_map(lambda _: _Leaf(), tree, is_leaf=is_leaf))


def flatten(tree, is_leaf=None):
    return leaves(tree, is_leaf), structure(tree, is_leaf)


def unflatten(treedef, leaves):
    if kind_of(treedef) != "PyTreeDef":
        refuse(TypeError, f"unflatten needs a PyTreeDef first, not {_akc.describe(treedef)}")
    return treedef.unflatten(leaves)


def reduce(function, tree, initializer=..., is_leaf=None):
    def step(total, leaf):
        return leaf if total is ... else function(total, leaf)

    total = tree_fold(step, initializer, tree, is_leaf=is_leaf)
    if total is ...:
        refuse(TypeError, "reduce() of empty iterable with no initial value")
    return total


def all(tree, *, is_leaf=None):
    return tree_fold(lambda holds, leaf: holds and bool(leaf), True, tree, is_leaf=is_leaf)


def transpose(outer_treedef, inner_treedef, pytree_to_transpose):
    parts = tree_fold(lambda found, _, part: (*found, part), (), outer_treedef._skeleton, pytree_to_transpose)
    inner = structure(parts[0]) if inner_treedef is None else inner_treedef
    return tree_map(lambda _, *column: outer_treedef.unflatten(column), inner._skeleton, *parts)


def _advice(name):
    if "with_path" in name:
        return "loop over the items of the dicts and lists"
