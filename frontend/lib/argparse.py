"""Options with their defaults. akc passes a script no arguments."""

from types import SimpleNamespace as Namespace

from _akc import characters, kind_of, make, refuse

__all__ = (
    "ArgumentDefaultsHelpFormatter",
    "ArgumentParser",
    "BooleanOptionalAction",
    "Namespace",
    "RawDescriptionHelpFormatter",
    "RawTextHelpFormatter",
)

ArgumentDefaultsHelpFormatter = RawDescriptionHelpFormatter = RawTextHelpFormatter = None
BooleanOptionalAction = "store"
_HINT = "akc passes a script no arguments: give it a default, or use `python -m akc`"


def _destination(names):
    long = tuple(name for name in names if characters(name)[:2] == ("-", "-"))
    letters = characters((*long, *names)[0])
    return "".join(tuple("_" if c == "-" else c for c in letters[2 if long else int(letters[0] == "-") :]))


class ArgumentParser:
    _defaults: dict
    _keeps_arguments = True

    def __new__(cls, prog=None, usage=None, description=None, epilog=None, **options):
        return make(cls, {})

    def add_argument(
        self, *names, action="store", default=..., dest=None, type=None, nargs=None, required=False, **rest
    ):
        is_positional = characters(names[0])[0] != "-"
        if required or (is_positional and nargs not in ("?", "*")):
            refuse(ValueError, f"the argument {names[0]} is required", _HINT)
        name = _destination(names) if dest is None else dest
        if default is not ...:
            self._defaults[name] = type(default) if type is not None and kind_of(default) == "str" else default
        elif action in ("store_true", "store_false"):
            self._defaults.setdefault(name, action == "store_false")
        elif action not in ("help", "version"):
            self._defaults.setdefault(name, [] if is_positional and nargs == "*" else None)

    def add_argument_group(self, *titles, **options):
        return self

    add_mutually_exclusive_group = add_argument_group

    def set_defaults(self, **defaults):
        self._defaults.update(defaults)

    def parse_args(self, args=None):
        if args is not None and len(args):
            raise NotImplementedError("parsing arguments is not supported; change the defaults instead")
        return Namespace(**self._defaults)

    def parse_known_args(self, args=None):
        return self.parse_args(args), ()

    def error(self, message):
        raise SystemExit(f"error: {message}")
