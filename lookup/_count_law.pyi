import numpy as np

from lookup.arrays import Floats

at_most: np.ufunc
pmf: np.ufunc

def smeared_pmf(centre: float, width: float, normal: bool, last: int) -> Floats: ...
