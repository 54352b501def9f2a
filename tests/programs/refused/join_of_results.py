"""A result that may be None is an error where it is used."""
def first(n):
    if n > 0:
        return n

print(first(int("1")))  # error: an int on one path and None on another
