"""Simulating models."""
