"""The benchmark behind bench/run.py. docs/performance.md has its figures."""
