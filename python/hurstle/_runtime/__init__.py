"""Devices, plans, keywords and pickles."""
