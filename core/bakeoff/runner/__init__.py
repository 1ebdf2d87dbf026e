"""The tree of shared stages, the workers and the store. Knows no task by name."""
