"""A mistake that has nothing to do with a list of integers and floats does not turn it into floats."""
settings = [3, 0.5]
steps = range(settings[0])
print(stpes)  # error: NameError
