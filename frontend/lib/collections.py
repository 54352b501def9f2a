"""Named tuples. One is a tuple that carries a label: its own name, then those of its fields."""

from _akc import kind_of, named_tuple, refuse, tuple_names, words


def namedtuple(typename, field_names, *, defaults=None):
    label = typename + " " + (field_names if kind_of(field_names) == "str" else " ".join(field_names))

    def construct(*values, **named):
        fields = words(label)[1:]
        others = fields[len(values) :]
        if defaults is not None:
            named = {field: x for field, x in zip(fields[::-1], defaults[::-1]) if field in others} | named
        if len(values) + len(named) != len(fields) or any(field not in named for field in others):
            refuse(TypeError, f"{typename}() takes exactly the fields {', '.join(fields)}")
        return named_tuple((*values, *(named[field] for field in others)), label)

    return construct


def _replacer(record, fields):
    def replace(**changes):
        if any(name not in fields for name in changes):
            refuse(ValueError, "_replace() got an unexpected field name")
        return named_tuple(tuple(changes.get(*pair) for pair in zip(fields, record)), tuple_names(record))

    return replace


def _field(record, name):
    """The attributes that a named tuple has beyond a tuple's."""
    names = words(tuple_names(record))
    if name == "_fields":
        return names[1:]
    if name == "_replace":
        return _replacer(record, names[1:])
    if name not in names[1:]:
        refuse(AttributeError, f"'{names[0]}' object has no attribute '{name}'")
    return record[names[1:].index(name)]


def _advice(name):
    if name == "deque":
        return "use a list, with an index for its front"
    if name in ("Counter", "defaultdict", "OrderedDict"):
        return "use an array indexed by the key, or a list of tuples"
