"""Named tuples. One is a tuple that carries a label: its own name, then those of its fields."""

from collections._containers import Counter, OrderedDict, defaultdict, deque

from _akc import did_you_mean, kind_of, make, named_tuple, refuse, tuple_names, words

__all__ = ("Counter", "OrderedDict", "defaultdict", "deque", "namedtuple")


class _NamedTupleType:
    _label: str
    _defaults: tuple
    _description = "class of named tuples"

    @property
    def __name__(self):
        return words(self._label)[0]

    @property
    def _fields(self):
        return words(self._label)[1:]

    def __call__(self, /, *values, **named):
        fields = self._fields
        others = fields[len(values) :]
        if self._defaults:
            named = {field: x for field, x in zip(fields[::-1], self._defaults[::-1]) if field in others} | named
        if len(values) + len(named) != len(fields) or any(field not in named for field in others):
            refuse(TypeError, f"{self.__name__}() takes exactly the fields {', '.join(fields)}")
        return named_tuple((*values, *(named[field] for field in others)), self._label)

    def _make(self, iterable):
        from _sequences import unpack

        return self(*unpack(iterable, len(self._fields)))

    def includes(self, value):
        return kind_of(value) == "tuple" and tuple_names(value) == self._label

    def __repr__(self):
        return f"<class '__main__.{self.__name__}'>"


def namedtuple(typename, field_names, *, defaults=None):
    label = typename + " " + (field_names if kind_of(field_names) == "str" else " ".join(field_names))
    return make(_NamedTupleType, label, () if defaults is None else tuple(defaults))


def _type_of(record):
    return make(_NamedTupleType, tuple_names(record), ())


def _replacer(record, fields):
    def replace(**changes):
        for name in changes:
            if name not in fields:
                refuse(
                    ValueError,
                    f"_replace() got the unexpected field name '{name}'",
                    f"the fields are {', '.join(fields)}",
                )
        return named_tuple(tuple(changes.get(*pair) for pair in zip(fields, record)), tuple_names(record))

    return replace


def _field(record, name):
    """The attributes that a named tuple has beyond a tuple's."""
    names = words(tuple_names(record))
    if name == "_fields":
        return names[1:]
    if name == "_replace":
        return _replacer(record, names[1:])
    if name == "_asdict":
        return lambda: dict(zip(names[1:], record))
    if name not in names[1:]:
        hint = did_you_mean(name, names[1:], f"its fields are {', '.join(names[1:])}")
        refuse(AttributeError, f"'{names[0]}' object has no attribute '{name}'", hint)
    return record[names[1:].index(name)]
