"""A parameter cannot be global."""
def f(x):
    global x  # error: SyntaxError: name 'x' is a parameter

f(1)
