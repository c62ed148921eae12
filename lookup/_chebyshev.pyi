import numpy as np
from numpy.typing import NDArray

from lookup.arrays import Floats

def to_powers(
    chebyshev: NDArray[np.int64], widths: Floats, quantum: float, powers: Floats
) -> None: ...
