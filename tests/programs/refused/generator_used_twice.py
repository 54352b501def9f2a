"""Python would find it exhausted."""
squares = (i * i for i in range(3))

def total():
    return sum(squares)  # error: is used a second time

print(total(), total())
