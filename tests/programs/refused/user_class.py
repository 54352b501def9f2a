"""A class is an error where it is used."""
class Body:
    mass = 1

print(Body().mass)  # error: classes are not supported
