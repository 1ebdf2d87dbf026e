"""Reducers, compared by how well they rebuild images."""
