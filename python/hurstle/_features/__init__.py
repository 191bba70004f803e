"""Differencing and measuring series."""
