"""Operators as functions."""

from _akc import attribute_of, callers_rules, operate


def _binary(symbol):
    return callers_rules(lambda a, b: operate(symbol, a, b))


add = _binary("+")
sub = _binary("-")
mul = _binary("*")
truediv = _binary("/")
floordiv = _binary("//")
mod = _binary("%")
pow = _binary("**")
matmul = _binary("@")
and_ = _binary("&")
or_ = _binary("|")
xor = _binary("^")
lshift = _binary("<<")
rshift = _binary(">>")
lt = _binary("<")
le = _binary("<=")
eq = _binary("==")
ne = _binary("!=")
ge = _binary(">=")
gt = _binary(">")


@callers_rules
def neg(a):
    return -a


def _getter(get, keys):
    return lambda value: get(value, keys[0]) if len(keys) == 1 else tuple(get(value, key) for key in keys)


def itemgetter(*items):
    return _getter(lambda value, item: value[item], items)


def attrgetter(*attrs):
    return _getter(attribute_of, attrs)
