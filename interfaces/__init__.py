"""Thin shells over the Python client."""
