"""Structs. One is a value in a kernel, and on the host an object that all its names share."""

from _akc import (
    caller_is_warp,
    class_of,
    did_you_mean,
    field_names,
    fields_of,
    is_instance,
    kind_of,
    make,
    refuse,
    tuple_length,
    unrolled,
)

from warp._scalars import for_caller
from warp._types import converted, declared_type, type_of, zero_of
from warp._values import combine


def map_fields(function, record, *others):
    """A record of the same struct, from each field and the same field of the others."""
    fields = ()
    for i in unrolled(tuple_length(fields_of(record))):
        fields += (function(fields_of(record)[i], *(fields_of(other)[i] for other in others)),)
    return make(class_of(record), *fields)


def position_of(record, name):
    if kind_of(name) != "str":
        refuse(TypeError, f"the struct {kind_of(record)} is not subscriptable", "name one of its fields")
    if name not in field_names(record):
        hint = did_you_mean(name, field_names(record), f"its fields are {', '.join(field_names(record))}")
        refuse(AttributeError, f"the struct {kind_of(record)} has no field '{name}'", hint)
    return field_names(record).index(name)


def _changed_field(old, path, symbol, value):
    """None if the change is to an array's memory."""
    if not path[1:]:
        return converted(combine(symbol, old, value), type_of(old), f"the field '{path[0]}'")
    return old._updated(path[1:], symbol, value)


class Struct:
    """The base of the classes that @wp.struct declares."""

    def _type(self):
        return StructType(map_fields(type_of, self))

    def _updated(self, path, symbol, value):
        fields, position = fields_of(self), position_of(self, path[0])
        new = _changed_field(fields[position], path, symbol, value)
        return (
            None if kind_of(new) == "none" else make(class_of(self), *fields[:position], new, *fields[position + 1 :])
        )

    def __repr__(self):
        lines = ""
        for i in unrolled(len(fields_of(self))):
            lines += f"\t{field_names(self)[i]}={fields_of(self)[i]},\n"
        return f"{kind_of(self)}(\n{lines})"


def _cell(value):
    if is_instance(value, Struct):
        return StructReference(map_fields(_cell, value))
    cell = [value]
    return cell


def _content(cell):
    return cell[0] if kind_of(cell) == "list" else cell._value()


def _fill(cell, value):
    if kind_of(cell) == "list":
        cell[0] = value
    else:
        map_fields(_fill, cell._cells, value)


class StructReference:
    _cells: Struct  # each field is a list of one item, or another reference
    _description = "struct"

    def _value(self):
        return map_fields(_content, self._cells)

    def _type(self):
        return self._value()._type()

    def __getattr__(self, name):
        cell = fields_of(self._cells)[position_of(self._cells, name)]
        return for_caller(cell[0]) if kind_of(cell) == "list" else cell

    def _updated(self, path, symbol, value):
        if caller_is_warp() and kind_of(self.__getattr__(path[0])) != "Array":
            refuse(TypeError, "a kernel cannot change a struct of the host's", "pass it as an argument")
        cell = fields_of(self._cells)[position_of(self._cells, path[0])]
        new = _changed_field(_content(cell), path, symbol, value)
        if kind_of(new) != "none":
            _fill(cell, new)

    def __repr__(self):
        return repr(self._value())


def for_host(value):
    return _cell(value) if is_instance(value, Struct) and not caller_is_warp() else for_caller(value)


class StructType:
    _fields: Struct  # each field is a type
    _description = "struct type"
    _only_reads = True

    def _name(self):
        return kind_of(self._fields)

    __name__ = property(_name)

    def __repr__(self):
        return f"<class '{self._name()}'>"

    def includes(self, value):
        return type_of(value) is self

    def _zero(self):
        return map_fields(blank, self._fields)

    def __call__(self, *values, **named):
        names, value = field_names(self._fields), self._zero()
        if len(values) > len(names):
            refuse(TypeError, f"{self._name()} has {len(names)} fields, but {len(values)} values were given")
        for i in unrolled(len(values)):
            value = value._updated((names[i],), None, values[i])
        for name in named:
            value = value._updated((name,), None, named[name])
        return for_host(value)


def blank(kind):
    return kind._zero() if kind_of(kind) in ("StructType", "ArrayType") else zero_of(kind)


def _field_type(annotation):
    kind = declared_type(annotation)
    if kind is None or (kind_of(kind) == "ArrayType" and kind.dtype is None):
        refuse(TypeError, "a field of a struct cannot have the type Any", "give it a type such as float")
    return kind


class struct:
    _record_base = Struct

    def __new__(cls, annotations):
        if not is_instance(annotations, Struct) or not fields_of(annotations):
            refuse(TypeError, "wp.struct must be the only decorator of a class with annotated fields")
        return StructType(map_fields(_field_type, annotations))
