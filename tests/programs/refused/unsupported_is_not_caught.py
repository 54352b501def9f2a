"""A compile error comes before any output, and no handler sees it."""
print("first")
try:
    seen = eval("1")  # error: eval() or exec() is not supported
except Exception:
    pass
