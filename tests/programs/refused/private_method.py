import numpy as np

np.ones(2)._format(np.float64)  # error: has no attribute '_format'
