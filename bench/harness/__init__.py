"""The parts of bench/run.py. Each section measures, checks the answers, and yields tables."""
