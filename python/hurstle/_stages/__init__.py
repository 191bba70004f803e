"""Stages, their proofs and pipelines."""
