import numpy as np
from numpy.typing import NDArray

from lookup.arrays import Floats, Operand

class Runner:
    def __init__(self, name: str, capsule: object) -> None: ...
    def scalar(self, scaling: int, operands: tuple[Operand, ...]) -> tuple[float, float]: ...
    def fill(
        self,
        scaling: int,
        operands: tuple[Operand, ...],
        lower: Floats,
        upper: Floats,
        branch: NDArray[np.uint64] | None,
        start: int,
    ) -> int: ...

def first_outside(values: Floats, least: float, greatest: float, whole: bool) -> int: ...
