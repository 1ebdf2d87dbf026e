"""Reducers and classifiers, compared on labelled samples."""
