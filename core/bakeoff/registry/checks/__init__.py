"""Conformance checks: whether a method keeps the contract that fair scores depend on."""
