"""Files beside the script are imported once, and keep their own globals."""
import counter
import shapes.circle
from counter import *
from shapes import square as box

print(bump(), counter.bump(), counter.count, count, counter.descend(3), counter.count)
print(shapes.circle.area(2.0), box.area(3), counter.__name__, __name__)


def late():
    import counter as again

    return again.count


print(late())
