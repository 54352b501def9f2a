"""Text files, on disk and in memory."""

import _paths
from _akc import integer_storage, is_constant, kind_of, make, refuse, runtime

__all__ = ("StringIO", "open")


class _Text:
    _pieces: list  # the text is these joined
    _position: list  # of one item

    def _whole(self):
        if len(self._pieces) > 1:
            self._pieces[:] = ["".join(self._pieces)]
        return self._pieces[0]

    def _taken(self, end):
        start, self._position[0] = self._position[0], max(end, self._position[0])
        return self._whole()[start:end]

    def read(self, size=-1):
        length = len(self._whole())
        return self._taken(length if size < 0 else min(self._position[0] + size, length))

    def readline(self):
        end = self._whole().find("\n", self._position[0])
        return self.read() if end < 0 else self._taken(end + 1)

    def __iter__(self):
        while line := self.readline():
            yield line

    def readlines(self):
        return list(self)

    def writelines(self, lines):
        for line in lines:
            self.write(line)

    def flush(self):
        pass

    def __enter__(self):
        return self

    close = __exit__ = flush


def _holding(cls, text):
    position = integer_storage()
    position.append(0)
    return make(cls, [text + "" for _ in range(1)], position)


class StringIO(_Text):
    def __new__(cls, initial_value=""):
        return _holding(cls, initial_value)

    def getvalue(self):
        return self._whole()

    def seek(self, position):
        self._whole()
        self._position[0] = position

    def write(self, text):
        if len(self._pieces) == 1 and self._position[0] != len(self._pieces[0]):
            raise NotImplementedError("writing anywhere but at the end of a StringIO is not supported")
        self._pieces.append(text + "")
        self._position[0] += len(text)
        return len(text)


class _Reader(_Text):
    _description = "file that is open for reading"


class _Writer:
    """Each write reaches the file at once, so none is lost if the file is never closed."""

    name: str
    _description = "file that is open for writing"

    def write(self, text):
        runtime("text_save", self.name, text + "", True)
        return len(text)

    def writelines(self, lines):
        self.write("".join(lines))

    flush = close = __exit__ = _Text.flush
    __enter__ = _Text.__enter__


def open(file, mode="r", buffering=-1, encoding=None, newline=None):
    if not is_constant(mode) or mode not in ("r", "rt", "w", "wt", "a", "at"):
        refuse(
            None, "only the modes 'r', 'w' and 'a' are supported", "keep arrays in .npy files, with np.load and np.save"
        )
    if encoding is not None and encoding not in ("utf-8", "utf8", "UTF-8", "ascii"):
        refuse(None, "an encoding other than UTF-8 or ASCII is not supported")
    path = _paths.fspath(file)
    if mode in ("r", "rt"):
        text = runtime("text_load", path)
        return _holding(_Reader, text.replace("\r\n", "\n").replace("\r", "\n") if newline is None else text)
    runtime("text_save", path, "", mode in ("a", "at"))
    return _Writer(path)


def lines_of(source):
    """Of a path, an open file or a sequence of lines."""
    return open(source) if kind_of(source) in ("str", "Path") else source  # noqa: UP020
