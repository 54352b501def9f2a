"""gpu-check, which tests and times akc on a GPU host that has only Python and NumPy. `make gpu-bundle` packs it."""
