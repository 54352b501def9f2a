"""Barriers, fences, and the operations of a warp."""

import _akc
from _akc import ballot, barrier, bitcast, cast, describe, dtype_kind, dtype_size, int32, int64, kind_of, refuse, uint32

__all__ = (
    "activemask",
    "all_sync",
    "any_sync",
    "ballot_sync",
    "eq_sync",
    "match_all_sync",
    "match_any_sync",
    "nanosleep",
    "shfl_down_sync",
    "shfl_sync",
    "shfl_up_sync",
    "shfl_xor_sync",
    "syncthreads",
    "syncthreads_and",
    "syncthreads_count",
    "syncthreads_or",
    "syncwarp",
    "threadfence",
    "threadfence_block",
    "threadfence_system",
)


def syncthreads():
    barrier()


def syncthreads_count(predicate):
    return int32(barrier(predicate))


def syncthreads_and(predicate):
    return int32(barrier(not predicate) == 0)


def syncthreads_or(predicate):
    return int32(barrier(predicate) != 0)


def threadfence():
    _akc.fence("device")


def threadfence_block():
    _akc.fence("block")


def threadfence_system():
    _akc.fence("system")


def nanosleep(ns):
    """A sleep may be of any length up to twice what is asked, so none will do."""


def syncwarp(mask=0xFFFFFFFF):
    _akc.sync_warp(mask)


def _as_register(value):
    """Lanes exchange 32 or 64 bits."""
    if kind_of(value) != "number" or dtype_kind(value) == "c":
        hint = "exchange one integer or float at a time"
        refuse(TypeError, f"the lanes of a warp cannot exchange {describe(value)}", hint)
    if dtype_size(value) >= 4:
        return value
    return cast(value, _akc.float32 if dtype_kind(value) == "f" else int32)


def _shuffle(mode, mask, value, operand):
    return cast(_akc.shuffle(mode, mask, _as_register(value), operand), value)


def shfl_sync(mask, value, src_lane):
    return _shuffle("index", mask, value, src_lane)


def shfl_up_sync(mask, value, delta):
    return _shuffle("up", mask, value, delta)


def shfl_down_sync(mask, value, delta):
    return _shuffle("down", mask, value, delta)


def shfl_xor_sync(mask, value, lane_mask):
    return _shuffle("xor", mask, value, lane_mask)


def ballot_sync(mask, predicate):
    return int32(ballot(mask, predicate))


def any_sync(mask, predicate):
    return ballot(mask, predicate) != 0


def all_sync(mask, predicate):
    return ballot(mask, not predicate) == 0


def eq_sync(mask, predicate):
    return any_sync(mask, predicate) == all_sync(mask, predicate)


def match_any_sync(mask, value):
    value = _as_register(value)
    return int32(_akc.match_lanes(mask, bitcast(value, int32 if dtype_size(value) == 4 else int64)))


def match_all_sync(mask, value):
    members = ballot_sync(mask, True)
    all_match = match_any_sync(mask, value) == members
    return _akc.select(all_match, members, int32(0)), all_match


def activemask():
    return uint32(_akc.active_mask())
