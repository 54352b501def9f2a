"""The parent of stride_tricks."""

__all__ = ()
