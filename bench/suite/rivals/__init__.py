"""One module a rival. Each imports its package when it is first asked to run."""
