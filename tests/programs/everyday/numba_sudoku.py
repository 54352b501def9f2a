"""Solve a sudoku by backtracking over bit masks."""
import textwrap

import numba as nb
import numpy as np

PUZZLE = """
    53..7....
    6..195...
    .98....6.
    8...6...3
    4..8.3..1
    7...2...6
    .6....28.
    ...419..5
    ....8..79
"""


@nb.njit(nb.boolean(nb.int8[:, :], nb.uint16[:, :], nb.int64[:]))
def solve(grid, used, stats):
    stats[0] += 1
    for (r, c), value in np.ndenumerate(grid):
        if value:
            continue
        box = r // 3 * 3 + c // 3
        for digit in range(1, 10):
            bit = 1 << digit
            if (used[0, r] | used[1, c] | used[2, box]) & bit:
                continue
            grid[r, c] = digit
            for kind, at in enumerate((r, c, box)):
                used[kind, at] |= bit
            if solve(grid, used, stats):
                return True
            grid[r, c] = 0
            for kind, at in enumerate((r, c, box)):
                used[kind, at] ^= bit
        return False
    return True


def main():
    lines = textwrap.dedent(PUZZLE).strip().splitlines()
    grid = np.array([[0 if ch == "." else int(ch) for ch in line] for line in lines], dtype=np.int8)
    used = np.zeros((3, 9), np.uint16)
    for r, c in np.argwhere(grid):
        used[[0, 1, 2], [r, c, r // 3 * 3 + c // 3]] |= np.uint16(1 << int(grid[r, c]))
    stats = np.zeros(1, dtype=np.int64)
    assert solve(grid, used, stats), "no solution"
    print(*("".join(str(d) for d in row) for row in grid), sep="\n")
    print(f"{stats[0]:,} calls; valid: {all(set(row) == set(range(1, 10)) for row in grid.T.tolist())}")


main()
