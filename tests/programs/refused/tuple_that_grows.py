"""The length of a tuple is part of its type."""
t = ()
for i in range(3):
    t += (i,)  # error: 't' is a tuple () on one path
