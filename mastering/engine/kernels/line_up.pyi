from typing import Any

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.integer[Any]]

class LineUp:
    def __init__(self, offsets: _Ints, codes: _Ints, crowd: int, links: int) -> None: ...
    def partner_counts(self, rows: _Ints, later_only: bool = False) -> _Ints: ...
    def partners(self, rows: _Ints, later_only: bool) -> _Ints: ...
