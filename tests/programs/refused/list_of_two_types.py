"""A list's items have one type."""
items = [1]
items.append("x")  # error: a list of int cannot hold a str
