"""Local alignment of two DNA strings, and their k-mer counts."""
import json
from collections import defaultdict

import numpy as np
from numba import njit

A = "GATTACAGATTACACCGGTTAACGTAGCTAGCTAGGATC"
B = "TTACAGGTTACACGGTTAACGAGCTAGC"


@njit
def smith_waterman(a, b, match=2, mismatch=-1, gap=-2):
    H = np.zeros((len(a) + 1, len(b) + 1), dtype=np.int32)
    for i in range(1, H.shape[0]):
        for j in range(1, H.shape[1]):
            diagonal = H[i - 1, j - 1] + (match if a[i - 1] == b[j - 1] else mismatch)
            H[i, j] = max(0, diagonal, H[i - 1, j] + gap, H[i, j - 1] + gap)
    return H


def backtrack(H, a, b):
    i, j = np.unravel_index(H.argmax(), H.shape)
    top, bottom = [], []
    while H[i, j] > 0:
        if H[i, j] == H[i - 1, j] - 2:
            top.append(a[i - 1]), bottom.append("-")
            i -= 1
        elif H[i, j] == H[i, j - 1] - 2:
            top.append("-"), bottom.append(b[j - 1])
            j -= 1
        else:
            top.append(a[i - 1]), bottom.append(b[j - 1])
            i, j = i - 1, j - 1
    return "".join(reversed(top)), "".join(bottom[::-1])


H = smith_waterman(np.frombuffer(A.encode("ascii"), np.uint8), np.frombuffer(B.encode(), dtype=np.uint8))
top, bottom = backtrack(H, A, B)
print(top, "".join("|" if x == y else " " for x, y in zip(top, bottom)), bottom, sep="\n")
places = defaultdict(list)
for start in range(len(A) - 3):
    places[A[start : start + 4]].append(start)
print({kmer: at for kmer, at in places.items() if len(at) > 2 or kmer.startswith("GA")})
print(A.translate(str.maketrans("ACGT", "TGCA"))[::-1])
print(json.dumps({"score": int(H.max()), "identity": round(sum(x == y for x, y in zip(top, bottom)) / len(top), 3)}, indent=2))
