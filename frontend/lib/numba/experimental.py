"""jitclass."""

import _akc
from _akc import kind_of, raw_member, refuse, store_attribute
from _classes import Property as _Property

__all__ = ("jitclass",)


def _jitted(member):
    if kind_of(member) == "Property":
        return _Property(_jitted(member.fget), _jitted(member.fset))
    if kind_of(member) == "staticmethod":
        return staticmethod(_jitted(member.function))
    return _akc.set_jit(member) if kind_of(member) == "function" else member


def _declared_type(cls, name):
    """None for a type that needs no conversion."""
    if name in cls.__options__:
        return cls.__options__[name]
    for field, annotation in _akc.annotated_names(cls):
        if field == name:
            return float if annotation == "float" else int if annotation == "int" else None
    refuse(AttributeError, f"'{name}' is not a field of the jitclass {cls.__name__}", "add it to the class's spec")


class _JitClass:
    def __setattr__(self, name, value):
        if kind_of(raw_member(type(self), name, None)) == "Property":
            raw_member(type(self), name, None).__set__(self, value)
            return
        wanted = _declared_type(type(self), name)
        if kind_of(wanted) == "dtype":
            value = _akc.cast(value, wanted)
            value = _akc.python_scalar(value) if _akc.dtype_name(value) in ("bool", "int64", "float64") else value
        elif kind_of(wanted) == "ArrayType" and not wanted.admits(value):
            message = f"the field '{name}' is declared as a {wanted.ndim}-D {wanted.dtype} array"
            refuse(TypeError, f"{message}, but is given {_akc.describe(value)}", "change the spec, or use .astype")
        store_attribute(self, name, value)


class _ClassType:
    """What a spec names for a field that holds an instance."""

    @property
    def instance_type(self):
        return self


def jitclass(cls_or_spec=None, spec=None):
    def decorate(cls, spec):
        for name in _akc.member_names(cls):
            store_attribute(cls, name, _jitted(raw_member(cls, name, None)))
        store_attribute(cls, "__options__", dict(() if spec is None else spec))
        return _akc.mix_in(_akc.mix_in(cls, _JitClass), _WithClassType)

    if kind_of(cls_or_spec) == "class":
        return decorate(cls_or_spec, spec)
    return lambda cls: decorate(cls, spec if cls_or_spec is None else cls_or_spec)


class _WithClassType:
    class_type = _ClassType()
