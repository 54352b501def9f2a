"""NumPy's annotations."""

from typing import Any as ArrayLike
from typing import Any as DTypeLike
from typing import Any as NDArray
