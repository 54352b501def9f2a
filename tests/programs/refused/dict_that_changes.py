"""A dict is read-only."""
ages = {"a": 1}
ages["b"] = 2  # error: changing a dict is not supported
