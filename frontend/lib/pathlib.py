"""Paths as objects."""

import _paths
from _akc import is_constant, is_instance, kind_of, make, operate, refuse, runtime, unrolled
from _paths import apply

__all__ = ("Path", "PosixPath")


class _Parents:
    _path: object

    def __getitem__(self, index):
        if index < 0:
            raise IndexError("parents takes no negative index")
        path = self._path
        for _ in unrolled(index + 1):
            if path == path.parent:
                raise IndexError(index)
            path = path.parent
        return path


class Path:
    _text: str
    _description = "Path"

    def __new__(cls, *parts):
        return make(cls, apply(_paths.TIDY, _paths.joined("", parts)))

    def cwd():
        return Path(apply(_paths.REAL, "."))

    def home():
        return Path(apply(_paths.HOME, "~"))

    def __fspath__(self):
        return self._text

    def __str__(self):
        return self._text

    def __repr__(self):
        return f"PosixPath({self._text!r})"

    def __operate__(symbol, left, right):
        if symbol == "/" and kind_of(left) in ("str", "Path") and kind_of(right) in ("str", "Path"):
            return Path(left, right)
        if symbol in ("==", "!=") and is_instance(left, Path) and is_instance(right, Path):
            return operate(symbol, left._text, right._text)
        if symbol in ("<", "<=", ">", ">=") and is_instance(left, Path) and is_instance(right, Path):
            # Paths are ordered name by name, so the separator comes before any character.
            return operate(symbol, left._text.replace("/", chr(1)), right._text.replace("/", chr(1)))

    @property
    def parent(self):
        return make(Path, apply(_paths.PARENT, self))

    @property
    def parents(self):
        return _Parents(self)

    @property
    def name(self):
        return "" if self._text == "." else apply(_paths.NAME, self)

    @property
    def stem(self):
        return apply(_paths.STEM, self.name)

    @property
    def suffix(self):
        return apply(_paths.EXTENSION, self)

    def joinpath(self, *parts):
        return Path(self, *parts)

    def with_name(self, name):
        return self.parent / name

    def with_stem(self, stem):
        return self.parent / (stem + self.suffix)

    def with_suffix(self, suffix):
        if suffix and (not suffix.startswith(".") or suffix == "." or "/" in suffix):
            raise ValueError(f"Invalid suffix {suffix!r}")
        return Path(apply(_paths.STEM, self) + suffix)

    def as_posix(self):
        return self._text

    def is_absolute(self):
        return self._text.startswith("/")

    def absolute(self):
        return Path(apply(_paths.ABSOLUTE, self))

    def resolve(self):
        return Path(apply(_paths.REAL, self))

    def expanduser(self):
        return Path(apply(_paths.HOME, self))

    def exists(self):
        return _paths.kind_at(self) != 0

    def is_file(self):
        return _paths.kind_at(self) == _paths.IS_REGULAR

    def is_dir(self):
        return _paths.kind_at(self) == _paths.IS_FOLDER

    def mkdir(self, mode=0o777, parents=False, exist_ok=False):
        runtime("folder_new", self._text, mode, bool(parents), bool(exist_ok))

    def rmdir(self):
        runtime("file_remove", self._text, True)

    def unlink(self, missing_ok=False):
        try:
            runtime("file_remove", self._text, False)
        except FileNotFoundError:
            if not missing_ok:
                raise

    def open(self, mode="r", encoding=None):
        return open(self, mode, encoding=encoding)

    def read_text(self, encoding=None):
        return self.open("r", encoding).read()

    def write_text(self, data, encoding=None):
        return self.open("w", encoding).write(data)

    def glob(self, pattern):
        if is_constant(pattern) and "**" in pattern:
            refuse(None, "a recursive pattern is not supported", 'name each level, as in "*/*.npy"')
        return [Path(path) for path in _paths.find(apply(_paths.JOIN, apply(_paths.ESCAPED, self), pattern), True)]

    def iterdir(self):
        return [Path(path) for path in _paths.contents(self._text)]


PosixPath = Path
