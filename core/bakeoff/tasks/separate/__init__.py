"""Separators, compared on known sources or run on a real recording."""
