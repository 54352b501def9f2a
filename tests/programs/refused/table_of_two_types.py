"""A dict whose keys are found at run time keeps its values in a list."""
names = {}
for i in range(30):
    names[i] = "zero"
names[0] = 0  # error: the values of a dict whose keys are not constants cannot be both a str and an int
