"""The handler would catch the errors of the generator's consumer."""
def numbers():
    try:
        yield 1  # error: `yield` inside `try` is not supported
    finally:
        print("done")

list(numbers())
