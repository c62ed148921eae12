import numpy as np

at_most: np.ufunc
pmf: np.ufunc
