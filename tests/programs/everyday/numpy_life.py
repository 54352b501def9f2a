"""Run Life until it repeats, and label the islands that are left."""
import itertools
from collections import deque

import numpy as np


def step(board):
    around = sum(np.roll(board, shift, (0, 1)) for shift in itertools.product((-1, 0, 1), repeat=2) if any(shift))
    return ((around == 3) | (board.astype(bool) & (around == 2))).astype(np.uint8)


def islands(board):
    seen, sizes = set(), []
    for cell in map(tuple, np.argwhere(board).tolist()):
        if cell in seen:
            continue
        queue, size = deque([cell]), 0
        seen.add(cell)
        while queue:
            r, c = queue.popleft()
            size += 1
            for near in ((r + dr, c + dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1)):
                if near not in seen and 0 <= min(near) and max(near) < len(board) and board[near]:
                    seen.add(near)
                    queue.append(near)
        sizes.append(size)
    return sorted(sizes, reverse=True)


board = np.random.default_rng(11).choice([0, 1], size=(12, 12), p=[0.65, 0.35]).astype(np.uint8)
history = {}
for generation in itertools.count():
    key = board.tobytes()
    if key in history or generation == 300:
        break
    history[key] = generation
    board = step(board)
print(f"generation {generation} repeats {history.get(key)}; islands {islands(board)}")
print("\n".join("".join(" █"[v] for v in row) for row in board))
