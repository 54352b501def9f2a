"""Numba's mean takes no axis. Its products copy a matrix that is not contiguous, so the variables are made rows."""


def covariance(samples):
    count, variables = samples.shape
    centred = (samples - samples.sum(axis=0) / count).T.copy()
    matrix = np.empty((variables, variables))
    for i in range(variables):
        row = centred[i:] @ centred[i] / (count - 1)
        matrix[i, i:] = row
        matrix[i:, i] = row
    return matrix
