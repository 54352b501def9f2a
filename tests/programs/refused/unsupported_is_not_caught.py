"""A compile error comes before any output, and no handler sees it."""
print("first")
try:
    seen = {1, 2}  # error: a set is not supported
except Exception:
    pass
