"""Differential testing on the programs of `akc pairs`: akc's three ways to run one, against CPython or its library."""
