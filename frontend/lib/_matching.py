"""The parts of the match statement that depend on the subject's type."""

from _akc import describe, has_member, kind_of, refuse, tuple_names


def is_sequence(subject, count, has_star):
    if kind_of(subject) not in ("tuple", "list", "LongTuple", "range", "deque"):
        return False
    return len(subject) >= count - 1 if has_star else len(subject) == count


def part_of_sequence(subject, position, count, star):
    if position == star:
        return list(subject[star : len(subject) - (count - 1 - star)])
    return subject[position - count if 0 <= star < position else position]


def has_keys(subject, keys):
    return isinstance(subject, dict) and all(key in subject for key in keys)


def part_of_instance(subject, position):
    if kind_of(subject) == "tuple" and tuple_names(subject) is not None:
        return subject[position]
    if kind_of(subject) != "object":
        return subject
    if not has_member(subject, "__match_args__") or position >= len(subject.__match_args__):
        refuse(TypeError, f"this pattern has too many positional parts for {describe(subject)}", "name the attributes")
    return getattr(subject, subject.__match_args__[position])
