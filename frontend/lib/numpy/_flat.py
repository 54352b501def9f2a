"""An array's elements in C order, as `a.flat` gives them."""

from _akc import checked_index, dtype_kind, is_contiguous, kind_of, load, refuse

from numpy._broadcasting import assign_to
from numpy._creation import arange
from numpy._indexing import flat_selection, gather, index_array, require_in_range, scatter, storable
from numpy._masks import flatnonzero
from numpy._shapes import as_vector, ravel
from numpy._strides import apart_from
from numpy._views import index_at, ndenumerate, position_of


def put_in_turn(a, positions, values, is_unique=False):
    """Stores the values at positions in C order, and starts on them again if they run out."""
    values = storable(values, a)
    chosen = flat_selection(a, apart_from(positions, a) if positions.dtype == a.dtype else positions, is_unique)
    if kind_of(values) == "number" or values.size > 0:
        require_in_range(chosen)
    if kind_of(values) == "number":
        scatter(chosen, lambda place: values, True)
    elif values.size > 0:
        vector = apart_from(as_vector(values), a)

        def value_at(place):
            turn = position_of(place, positions.shape)
            return load(vector, (turn if turn < len(vector) else turn % len(vector),))

        scatter(chosen, value_at, False)


class Flat:
    array: object
    _description = "flat iterator"

    def __len__(self):
        return self.array.size

    def _item(self, position):
        a = self.array
        return load(ravel(a), (position,)) if is_contiguous(a) else load(a, index_at(position, a.shape))

    def __iter__(self):
        for _, element in ndenumerate(self.array):
            yield element

    def _plain(self):
        return ravel(self.array)

    def _positions(self, index):
        """Those that a slice, a mask or an index array names, and whether they are sure to differ."""
        if kind_of(index) == "slice":
            return arange(*index.indices(len(self))), True
        positions = index_array(index)
        if dtype_kind(positions) != "b":
            if dtype_kind(positions) not in "iu":
                refuse(IndexError, "arrays used as indices must be of integer (or boolean) type")
            return positions, False
        if positions.shape != (len(self),):
            raise IndexError(
                "boolean index did not match indexed flat iterator along axis 0; "
                f"size of axis is {len(self)} but size of corresponding boolean axis is {len(positions)}"
            )
        return flatnonzero(positions), True

    def __getitem__(self, index):
        if kind_of(index) == "number":
            return self._item(checked_index(index, len(self), 0))
        if index is ... or (kind_of(index) == "slice" and is_contiguous(self.array)):
            return ravel(self.array)[index].copy()
        return gather(flat_selection(self.array, *self._positions(index)))

    def __setitem__(self, index, value):
        a, index = self.array, slice(None) if index is ... else index
        if kind_of(index) == "number":
            a[index_at(checked_index(index, len(self), 0), a.shape)] = value
        elif kind_of(index) == "slice" and is_contiguous(a) and kind_of(value) == "number":
            assign_to(ravel(a)[index], value)
        else:
            positions, is_unique = self._positions(index)
            put_in_turn(a, positions, value, is_unique)

    def copy(self):
        return self.array.flatten()
