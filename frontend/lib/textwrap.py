"""Indenting text."""

__all__ = ("dedent", "indent")


def dedent(text):
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line]
    width = min([len(margin) for margin in margins], default=0)
    while any(margin[:width] != margins[0][:width] for margin in margins):
        width -= 1
    return "\n".join([line[width:] for line in lines])


def indent(text, prefix):
    return "\n".join([prefix + line if line.strip() else line for line in text.split("\n")])
