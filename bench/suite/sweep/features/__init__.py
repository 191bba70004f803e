"""Each module has `ROWS`, and is found by its file."""
