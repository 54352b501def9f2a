"""A list of integers and floats that changes is a list of floats."""
values = [1, 2.5]
alias = values
values += [3]
values[0] = 0.5
print(alias[:2], sum(alias))
