"""What a program's own classes inherit, and the built-ins that work on attributes. See frontend/classes.c."""

import _akc
from _akc import attribute_of, describe, has_member, kind_of, make, raw_member, refuse, store_attribute

# An operator, its method, and the method that the right operand is asked for.
_METHODS = (
    ("+", "__add__", "__radd__"),
    ("-", "__sub__", "__rsub__"),
    ("*", "__mul__", "__rmul__"),
    ("/", "__truediv__", "__rtruediv__"),
    ("==", "__eq__", "__eq__"),
    ("!=", "__ne__", "__ne__"),
    ("<", "__lt__", "__gt__"),
    ("<=", "__le__", "__ge__"),
    (">", "__gt__", "__lt__"),
    (">=", "__ge__", "__le__"),
    ("@", "__matmul__", "__rmatmul__"),
    ("//", "__floordiv__", "__rfloordiv__"),
    ("%", "__mod__", "__rmod__"),
    ("**", "__pow__", "__rpow__"),
    ("<<", "__lshift__", "__rlshift__"),
    (">>", "__rshift__", "__rrshift__"),
    ("&", "__and__", "__rand__"),
    ("|", "__or__", "__ror__"),
    ("^", "__xor__", "__rxor__"),
)


class NotImplementedType:
    def __repr__(self):
        return "NotImplemented"


NotImplemented = NotImplementedType()


def _methods_for(symbol):
    for row in _METHODS:
        if row[0] == symbol:
            return row[1:]


def _try_method(receiver, name, operand):
    if _akc.own_class(receiver) is None or not has_member(receiver, name):
        return None
    answer = attribute_of(receiver, name)(operand)
    return None if _akc.raw_kind_of(answer) == "NotImplementedType" else answer


def by_methods(symbol, left, right):
    """None if neither operand defines the operator."""
    forward, reflected = _methods_for(symbol)
    answer = _try_method(left, forward, right)
    answer = _try_method(right, reflected, left) if answer is None else answer
    if answer is None and symbol == "!=":
        answer = by_methods("==", left, right)
        return None if answer is None else not answer
    return answer


def in_place(symbol, left, right):
    answer = _try_method(left, "__i" + "".join(_akc.characters(_methods_for(symbol)[0])[2:]), right)
    return _akc.operate(symbol, left, right) if answer is None else answer


class Type:
    """The attributes of a class itself."""

    def __getitem__(cls, parameters):
        return cls

    def __operate__(symbol, left, right):
        return (left, right) if symbol == "|" else None


def _by_next(iterator):
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def _by_index(sequence):
    position = 0
    while True:
        try:
            item = sequence[position]
        except IndexError:
            return
        yield item
        position += 1


class object:
    _metaclass = Type
    __operate__ = by_methods

    def _construct(cls, /, *args, **keywords):
        if _akc.class_has_member(cls, "__new__") and not _akc.class_has_member(cls, "_is_exception"):
            refuse(None, "a class with `__new__` is not supported", "do that work in `__init__`, or in a classmethod")
        self = _akc.new_object(cls)
        if _akc.class_has_member(cls, "_is_exception"):
            store_attribute(self, "args", args)
        self.__init__(*args, **keywords)
        return self

    def __init__(self, *args, **keywords):
        if args or keywords:
            name = type(self).__name__
            refuse(TypeError, f"{name}() takes no arguments", "give it an `__init__`, or mark it with @dataclass")

    def __setattr__(self, name, value):
        member = raw_member(type(self), name, None)
        if _akc.raw_kind_of(member) != "optional" and has_member(member, "__set__"):
            member.__set__(self, value)
        else:
            store_attribute(self, name, value)

    def __repr__(self):
        return f"<__main__.{type(self).__name__} object>"

    def _iterator(self):
        if has_member(self, "__iter__"):
            iterator = self.__iter__()
            return _by_next(iterator) if kind_of(iterator) == "object" else iterator
        if not has_member(self, "__getitem__"):
            refuse(TypeError, f"{describe(self)} is not iterable", "give its class an `__iter__`")
        return _by_index(self)

    def _exit_with(self, error):
        return self.__exit__(type(error), error, None)

    @property
    def __class__(self):
        return _akc.own_class(self)

    @property
    def __dict__(self):
        return vars(self)


class OwnException(object):
    _is_exception = True

    def __init__(self, *args):
        store_attribute(self, "args", args)

    def __str__(self):
        return "" if not self.args else str(self.args[0] if len(self.args) == 1 else self.args)

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(tuple(repr(arg) for arg in self.args))})"


class Property:
    fget: object
    fset: object
    _description = "property"

    def __new__(cls, fget=None, fset=None, fdel=None, doc=None):
        return make(cls, fget, fset)

    def __get__(self, instance, cls):
        return self if instance is None else self.fget(instance)

    def __set__(self, instance, value):
        if self.fset is None:
            name = self.fget.__name__
            refuse(AttributeError, f"the property '{name}' has no setter", f"define one under @{name}.setter")
        self.fset(instance, value)

    def setter(self, function):
        return Property(self.fget, function)


class staticmethod:
    function: object

    def __get__(self, instance, cls):
        return self.function


class classmethod:
    function: object

    def __get__(self, instance, cls):
        return lambda *args, **keywords: self.function(cls, *args, **keywords)


class super:
    _class: object
    _instance: object

    def __new__(cls, *place):
        return make(cls, *(place or _akc.enclosing_method()))

    def __getattr__(self, name):
        return _akc.inherited(self._class, self._instance, name)


def _known_name(name):
    if kind_of(name) != "str" or not _akc.is_constant(name):
        refuse(TypeError, "an attribute's name must be a string that is known at compile time", "use a dict")
    return name


def hasattr(value, name, /):
    return _akc.has_attribute(value, _known_name(name))


def getattr(value, name, default=..., /):
    return attribute_of(value, _known_name(name)) if default is ... or hasattr(value, name) else default


def setattr(value, name, item, /):
    if kind_of(value) == "class":
        store_attribute(value, _known_name(name), item)
    else:
        value.__setattr__(_known_name(name), item)


def vars(value, /):
    if kind_of(value) == "object":
        return {name: attribute_of(value, name) for name in _akc.attribute_names(value)}
    if not has_member(value, "__dict__"):
        refuse(TypeError, f"vars() needs an object with attributes, not {describe(value)}")
    return value.__dict__


def issubclass(cls, base, /):
    if kind_of(base) == "tuple":
        return any(issubclass(cls, one) for one in base)
    if kind_of(cls) != "class" or cls is base:
        return cls is base
    return _akc.base_class(cls) is not None and issubclass(_akc.base_class(cls), base)


def annotated_fields(cls):
    """The annotated names of a class and its bases, apart from class variables."""
    if not _akc.is_own_class(cls):
        return ()
    names = annotated_fields(_akc.base_class(cls))
    for name, annotation in _akc.annotated_names(cls):
        if name not in names and "ClassVar" not in annotation:
            names += (name,)
    return names
