"""Structured arrays. Each field is an array of its own, so loads vectorise and a buffer holds one type."""

from _akc import checked_index, describe, is_constant, kind_of, new_dict, refuse

from numpy._creation import zeros
from numpy._dtypes import dtype as as_dtype
from numpy._views import shape_from, size_of


def structure(spec):
    if kind_of(spec) == "Structure":
        return spec
    for field in spec:
        if (
            kind_of(field) != "tuple"
            or len(field) not in (2, 3)
            or kind_of(field[0]) != "str"
            or not is_constant(field)
        ):
            refuse(TypeError, "a structured type must be a list of (name, type) or (name, type, shape), written out")
    shapes = tuple(shape_from(field[2]) if len(field) == 3 else () for field in spec)
    return Structure(tuple(field[0] for field in spec), tuple(as_dtype(field[1]) for field in spec), shapes)


class Structure:
    names: tuple
    _types: tuple
    _shapes: tuple
    _description = "structured type"

    def _zeros(self, shape):
        fields = tuple(zeros(shape_from(shape) + inner, dtype) for dtype, inner in zip(self._types, self._shapes))
        return Records(new_dict(self.names, fields), (None,) * len(shape_from(shape)))

    def _array_of(self, rows):
        if kind_of(rows) == "Records":
            return rows.copy()
        records = self._zeros(len(rows))
        for i, row in enumerate(rows):
            records[i] = row
        return records


def _field(fields, name):
    if not is_constant(name) or name not in fields:
        hint = f"its fields are {', '.join(fields.keys())}"
        refuse(ValueError, "a field's name must be one of the array's, and known at compile time", hint)
    return fields[name]


def _assign(fields, index, value):
    is_whole = kind_of(value) in ("Records", "Record")
    values = tuple(value[name] for name in fields) if is_whole else value
    if kind_of(values) not in ("tuple", "number") or (kind_of(values) == "tuple" and len(values) != len(fields)):
        refuse(ValueError, f"cannot store {describe(value)} in a record of {len(fields)} fields")
    for position, field in enumerate(fields.values()):
        field[index] = values if kind_of(values) == "number" else values[position]


class Record:
    """One element, which reads and writes its array."""

    _fields: dict
    _index: tuple
    _description = "record"

    def __getitem__(self, name):
        return (self._fields.values()[name] if kind_of(name) == "number" else _field(self._fields, name))[self._index]

    def __setitem__(self, name, value):
        _field(self._fields, name)[self._index] = value

    __getattr__ = __getitem__
    __setattr__ = __setitem__

    _item = __getitem__

    def __len__(self):
        return len(self._fields)

    def __iter__(self):
        return tuple(field[self._index] for field in self._fields.values())

    def __str__(self):
        return f"({', '.join(tuple(str(value) for value in self))})"


class Records:
    _fields: dict
    _axes: tuple  # a None for each; the fields may have more
    _description = "structured array"
    _only_reads = True

    def _each(self, function):
        old = self._fields.values()
        new = tuple(function(field) for field in old)
        return Records(new_dict(self._fields.keys(), new), (None,) * (self.ndim + new[0].ndim - old[0].ndim))

    @property
    def ndim(self):
        return len(self._axes)

    @property
    def shape(self):
        return self._fields.values()[0].shape[: self.ndim]

    @property
    def size(self):
        return size_of(self.shape)

    @property
    def dtype(self):
        fields = self._fields.values()
        shapes = tuple(field.shape[self.ndim :] for field in fields)
        return Structure(tuple(self._fields.keys()), tuple(field.dtype for field in fields), shapes)

    def __len__(self):
        return self.shape[0]

    def _item(self, position):
        return self[position]

    def __iter__(self):
        for position in range(len(self)):
            yield self[position]

    def _entries(self, index):
        entries = index if isinstance(index, tuple) else (index,)
        if len(entries) > self.ndim or any(entry is ... or entry is None for entry in entries):
            refuse(IndexError, f"a structured array takes at most {self.ndim} integers, slices, masks or index arrays")
        return entries

    def __getitem__(self, index):
        if kind_of(index) == "str":
            return _field(self._fields, index)
        entries = self._entries(index)
        if len(entries) == self.ndim and all(kind_of(entry) == "number" for entry in entries):
            for axis, entry in enumerate(entries):
                checked_index(entry, self.shape[axis], axis)
            return Record(self._fields, entries)
        return self._each(lambda field: field[entries])

    def __setitem__(self, index, value):
        if kind_of(index) == "str":
            _field(self._fields, index)[...] = value
        else:
            _assign(self._fields, self._entries(index), value)

    __getattr__ = __getitem__
    __setattr__ = __setitem__

    def copy(self):
        return self._each(lambda field: field.copy())

    def copy_to_host(self, ary=None, stream=0):
        if ary is None:
            return self._each(lambda field: field.copy_to_host())
        for name, field in self._fields.items():
            field.copy_to_host(ary[name])
        return ary

    def __repr__(self):
        refuse(None, "printing a whole structured array is not supported", "print its fields, or its elements")
