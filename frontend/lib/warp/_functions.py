"""@wp.kernel and @wp.func. The types of a function's parameters are kept as its signatures."""

import _akc
from _akc import describe, function_name, is_warp, kind_of, parameter_names, refuse, signatures_of, unrolled

from warp._structs import for_host
from warp._types import converted, declared_type, described, is_convertible, is_exactly

__all__ = ("constant", "func", "kernel", "overload", "static")


class Declaration:
    parameters: tuple
    result: object  # None for any


def _declared(function, is_kernel):
    if kind_of(function) != "function":
        refuse(TypeError, f"this decorator needs a function, not {describe(function)}")
    annotations = _akc.annotations_of(function)
    names, result = parameter_names(function), annotations[-1]
    if len(names) + 1 != len(annotations):
        refuse(TypeError, "a Warp function takes only plain parameters", "remove * and **")
    for i in unrolled(len(names)):
        if is_kernel and annotations[i] is None:
            refuse(TypeError, f"the parameter '{names[i]}' of a kernel needs a type", "annotate it, as in `x: float`")
    parameters = tuple(declared_type(annotation) for annotation in annotations[:-1])
    result = declared_type(result) if kind_of(result) in ("dtype", "FixedType") else None
    return _akc.set_signatures(_akc.set_kernel(_akc.set_warp(function), is_kernel), Declaration(parameters, result))


def kernel(f=None, *, enable_backward=None, module=None, launch_bounds=None, module_options=None):
    return (lambda function: _declared(function, True)) if f is None else _declared(f, True)


def _is_func(f):
    return kind_of(f) == "function" and is_warp(f) and not _akc.is_kernel(f)


def func(f=None, *, name=None, module=None):
    if f is None:
        return func
    declared, earlier = _declared(f, False), _akc.replaced_definition(f)
    rivals = earlier.functions if kind_of(earlier) == "Overloads" else (earlier,) if _is_func(earlier) else ()
    parameters = signatures_of(declared).parameters
    kept = tuple(rival for rival in rivals if signatures_of(rival).parameters is not parameters)
    return Overloads((*kept, declared)) if kept else declared


def _takes(function, args, named, test):
    parameters, names = signatures_of(function).parameters, parameter_names(function)
    if len(args) + len(named) > len(names) or len(args) + len(named) < _akc.required_count(function):
        return False
    fits = True
    for i in unrolled(len(args)):
        fits &= test(args[i], parameters[i])
    for name in named:
        fits &= name in names and test(named[name], parameters[names.index(name)])
    return fits


def _is_named_type(value, kind):
    return kind is not None and is_exactly(value, kind)


class Overloads:
    functions: tuple
    _description = "overloaded function"

    def __call__(self, *args, **named):
        for test in (_is_named_type, is_exactly, is_convertible):
            for function in self.functions:
                if _takes(function, args, named, test):
                    return function(*args, **named)
        types = ""
        for x in (*args, *named.values()):
            types += (", " if types else "") + described(x)
        refuse(TypeError, f"no overload of {function_name(self.functions[0])}() takes ({types})")


def arguments_for(function, args):
    parameters, names, passed = signatures_of(function).parameters, parameter_names(function), ()
    for i in unrolled(len(args)):
        passed += (converted(args[i], parameters[i], f"the argument '{names[i]}' of {function_name(function)}()"),)
    return passed


def result_of(function, value):
    kind = signatures_of(function).result
    if kind_of(value) != "tuple":
        return for_host(converted(value, kind, f"the result of {function_name(function)}()"))
    return tuple(for_host(converted(part, None, "")) for part in value)


def overload(kernel, arg_types=None):
    """A generic kernel is compiled for the types of each launch anyway, so as a decorator this adds nothing."""
    if arg_types is not None:
        names, kinds = parameter_names(kernel), signatures_of(kernel).parameters
        if kind_of(arg_types) == "dict":
            arg_types = tuple(arg_types.get(names[i], kinds[i]) for i in unrolled(len(names)))
        if len(arg_types) != len(names):
            refuse(TypeError, f"the kernel '{function_name(kernel)}' has {len(names)} parameters")
        return _akc.set_signatures(kernel, Declaration(tuple(declared_type(kind) for kind in arg_types), None))
    earlier = _akc.replaced_definition(kernel)
    if earlier is None:
        refuse(TypeError, f"there is no generic kernel '{function_name(kernel)}' to overload")
    return earlier


def constant(x):
    return x


class static:
    _takes_pythons_rules = True

    def __new__(cls, expr):
        return expr
