"""The abstract containers, as annotations."""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
