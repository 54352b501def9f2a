"""Read prices from CSV text, and weigh a portfolio of least variance."""
import io

import numpy as np

TEXT = """date,AAA,BBB,CCC
2024-01-02,100.0,50.0,20.0
2024-01-03,101.5,49.5,20.4
2024-01-04,99.8,50.6,20.1
2024-01-05,102.3,50.1,
2024-01-08,103.0,51.2,20.9
2024-01-09,101.9,51.9,21.3
2024-01-10,104.4,51.0,21.0
"""

names = TEXT.splitlines()[0].split(",")[1:]
prices = np.genfromtxt(io.StringIO(TEXT), delimiter=",", skip_header=1, usecols=(1, 2, 3))
for column in prices.T:
    missing = np.isnan(column)
    column[missing] = np.interp(np.flatnonzero(missing), np.flatnonzero(~missing), column[~missing])
returns = np.diff(np.log(prices), axis=0)
weights = np.linalg.solve(np.cov(returns, rowvar=False), np.ones(len(names)))
weights /= weights.sum()
value = np.cumprod(1 + returns @ weights)
print(dict(zip(names, weights.round(3).tolist())))
print(f"drawdown {np.max(1 - value / np.maximum.accumulate(value)):.3%}")
