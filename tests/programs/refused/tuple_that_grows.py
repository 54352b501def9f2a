"""The length of a tuple is part of its type."""
t = ()
for i in range(30):
    t += (i,)  # error: 't' is a tuple () on one path
