"""Each set of argument types needs a version."""
def f(t):
    return f((t,))  # error: calls itself with new argument types

f(0)
