from lookup._runner import Runner
from lookup.arrays import Floats, Operand
from lookup.pieces import Layout
from lookup.result import Interval

class Rows:
    @property
    def cl(self) -> float: ...
    def __init__(self, cl: float, layout: Layout) -> None: ...
    def one(
        self, scaling: int, row: float, variable: float, unit: float, small: float
    ) -> tuple[float, float] | None: ...
    def fill(
        self,
        scaling: int,
        row: Operand,
        variable: Operand,
        unit: Operand,
        small: float,
        lower: Floats,
        upper: Floats,
    ) -> int: ...

class Route:
    def __init__(
        self,
        rows: Rows | None,
        small: float,
        runner: Runner | None,
        scaling: int,
        settings: tuple[float, ...],
        ranges: list[tuple[float, float, bool]],
    ) -> None: ...

class Shortcut:
    def __init__(self, result: type[Interval], defaults: tuple[object, ...]) -> None: ...
    def add(self, method: str, source: str, cl: float, route: Route) -> None: ...
    def find(
        self,
        method: object,
        source: object,
        cl: object,
        row: object,
        variable: object,
        unit: object,
        others: tuple[object, ...],
        /,
    ) -> Interval | None: ...
