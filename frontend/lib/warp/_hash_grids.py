"""Hash grids: points sorted by their cells, on a lattice that wraps."""

import numpy as np
from _akc import float32, int32, int64, kind_of, make, refuse

from warp._arrays import require_array
from warp._updates import WithOutputs

__all__ = ("HashGrid", "hash_grid_point_id", "hash_grid_query", "hash_grid_query_next")

_ORIGIN = 1 << 20  # keeps the coordinates of cells positive


def _cell_number(dims, x, y, z):
    x, y, z = tuple(np.maximum(at + _ORIGIN, 0) % dim for at, dim in zip((x, y, z), dims))
    return (z * dims[1] + y) * dims[0] + x


class GridId:
    """What a kernel takes as its wp.uint64."""

    dims: tuple
    cells_per_unit: float
    starts: object  # in `points`, of each cell and of the end
    points: object
    _description = "hash grid's id"
    _is_handle = True


class HashGrid:
    _dims: tuple
    _built: list  # of one GridId

    def __new__(cls, dim_x, dim_y, dim_z, device=None):
        dims = int(dim_x), int(dim_y), int(dim_z)
        if min(dims) < 1:
            raise ValueError(f"a hash grid cannot have the dimensions {dims}")
        empty = GridId(dims, float32(1), np.zeros(dim_x * dim_y * dim_z + 1, int32), np.zeros(0, int32))
        return make(cls, dims, [empty for _ in range(1)])

    @property
    def id(self):
        return _LatestId(self._built)

    def reserve(self, num_points):
        pass

    def build(self, points, radius):
        require_array(points, "HashGrid.build")
        if not radius > 0:
            raise ValueError(f"the cells of a hash grid cannot have the width {radius}")
        scale = float32(1) / float32(radius)
        at = (points.numpy() * scale).astype(int64)
        cells = _cell_number(self._dims, at[:, 0], at[:, 1], at[:, 2])
        starts = np.zeros_like(self._built[0].starts)
        starts[1:] = np.cumsum(np.bincount(cells, minlength=len(starts) - 1))
        self._built[0] = GridId(self._dims, scale, starts, np.argsort(cells, kind="stable").astype(int32))


class _LatestId:
    built: list
    _description = "hash grid's id"
    _is_handle = True

    def _resolved(self):
        return self.built[0]


def _grid_of(id):
    if kind_of(id) != "GridId":
        refuse(TypeError, "this needs the .id of a wp.HashGrid", "pass it to the kernel as an argument of its own")
    return id


def hash_grid_point_id(id, index):
    return _grid_of(id).points[index]


class _Query:
    grid: GridId
    first: tuple
    counts: tuple
    visited: int  # cells
    position: int  # in the last of those
    end: int
    _description = "hash grid query"

    def _span_of(self, cell):
        nx, ny, _ = self.counts
        x, y, z = self.first
        number = _cell_number(self.grid.dims, x + cell % nx, y + cell // nx % ny, z + cell // (nx * ny))
        return int64(self.grid.starts[number]), int64(self.grid.starts[number + 1])

    def _cell_count(self):
        return self.counts[0] * self.counts[1] * self.counts[2]

    def __iter__(self):
        for cell in range(self._cell_count()):
            start, end = self._span_of(cell)
            for position in range(start, end):
                yield self.grid.points[position]


def hash_grid_query(id, point, max_dist):
    grid, reach = _grid_of(id), float32(max_dist)
    first = tuple(int64((point[axis] - reach) * grid.cells_per_unit) for axis in (0, 1, 2))
    last = tuple(int64((point[axis] + reach) * grid.cells_per_unit) for axis in (0, 1, 2))
    counts = tuple(max(min(high - low + 1, dim), 0) for low, high, dim in zip(first, last, grid.dims))
    return _Query(grid, first, counts, int64(0), int64(0), int64(0))


def hash_grid_query_next(query, index):
    visited, position, end = query.visited, query.position, query.end
    while position == end and visited < query._cell_count():
        position, end = query._span_of(visited)
        visited += 1
    is_found = position < end
    moved = _Query(query.grid, query.first, query.counts, visited, position + is_found, end)
    return WithOutputs(is_found, (moved, query.grid.points[position] if is_found else index))
