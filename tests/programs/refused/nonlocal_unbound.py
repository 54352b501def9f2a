"""A nonlocal name needs an enclosing function that binds it."""
count = 0

def f():
    nonlocal count  # error: SyntaxError: no binding for nonlocal 'count'

f()
