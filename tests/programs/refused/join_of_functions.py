"""A function cannot be chosen at run time."""
import math

f = math.sin if int("1") else math.cos
print(f(1))  # error: 'f' is the function 'sin' on one path
