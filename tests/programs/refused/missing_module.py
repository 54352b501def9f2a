"""A module that akc lacks is an error where it is used."""
import scipy.linalg

scipy.linalg.det(1)  # error: ModuleNotFoundError: module 'scipy'
