"""Programs that print their own tables. `run.py` finds each by its file."""
