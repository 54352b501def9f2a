"""None has no common type with a number."""
best = None
for x in range(30):
    if x % 7 == 3 and (best is None or x > best):  # error: 'best' is an int on one path and None on another
        best = x
