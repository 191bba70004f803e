"""Other libraries' arrays and frames."""
