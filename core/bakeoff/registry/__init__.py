"""Hooks, discovery, method specs and conformance checks."""
