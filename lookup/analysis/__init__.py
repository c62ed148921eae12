"""Belts, coverage and sensitivity, written once for every method in the registry."""
