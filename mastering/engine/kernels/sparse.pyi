from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

_Ints = NDArray[np.integer[Any]]

def overlaps(matrix: csr_matrix, left: _Ints, right: _Ints) -> NDArray[np.float32]: ...
