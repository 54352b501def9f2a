"""None has no common type with a number."""
best = None
for x in range(30):
    if best is None or x > best:  # error: 'best' is None on one path and an int on another
        best = x
