"""SimpleNamespace."""

from _akc import kind_of, make, operate, refuse

__all__ = ("SimpleNamespace",)


class SimpleNamespace:
    _attributes: dict
    _keeps_arguments = True
    _title = "namespace"

    def __new__(cls, **attributes):
        return make(cls, dict(attributes))

    @property
    def __dict__(self):
        return self._attributes

    def __getattr__(self, name):
        if name not in self._attributes:
            hint = f"it has {', '.join(self._attributes.keys()) if self._attributes else 'none'}"
            refuse(AttributeError, f"this {self._title} has no attribute '{name}'", hint)
        return self._attributes[name]

    def __setattr__(self, name, value):
        self._attributes[name] = value

    def __operate__(symbol, left, right):
        if symbol in ("==", "!=") and kind_of(left) == kind_of(right):
            return operate(symbol, left._attributes, right._attributes)

    def __repr__(self):
        return f"{self._title}({', '.join(tuple(f'{name}={value!r}' for name, value in self._attributes.items()))})"
