"""Writes the .npy fuzzer's first inputs into a folder: the files that the tests load or see refused."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from npy_files import DTYPES, FORMATS, REFUSED, SHAPES, sample, saved_as


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sound = [saved_as(sample(dtype, shape), *form) for dtype in DTYPES for shape in SHAPES for form in FORMATS]
    for number, data in enumerate(sound + [data for data, _ in REFUSED]):
        (folder / f"seed-{number}.npy").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
