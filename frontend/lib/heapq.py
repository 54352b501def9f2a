"""Binary heaps in lists. Items move as they do in CPython, so the lists match too."""

from _akc import callers_rules


@callers_rules
def _rise(heap, top, position):
    item = heap[position]
    while position > top and item < heap[(position - 1) >> 1]:
        heap[position] = heap[(position - 1) >> 1]
        position = (position - 1) >> 1
    heap[position] = item


@callers_rules
def _sink(heap, top):
    """Goes all the way down and then rises, which takes fewer comparisons."""
    item, position = heap[top], top
    while (child := 2 * position + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[position], position = heap[child], child
    heap[position] = item
    _rise(heap, top, position)


def heapify(heap):
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top)


def heappush(heap, item):
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


def heapreplace(heap, item):
    smallest, heap[0] = heap[0], item
    _sink(heap, 0)
    return smallest


def heappop(heap):
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heappushpop(heap, item):
    return heapreplace(heap, item) if heap and heap[0] < item else item


def nsmallest(n, iterable, key=None):
    return sorted(iterable, key=key)[: max(n, 0)]


def nlargest(n, iterable, key=None):
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]
