"""Reads later turns: what changes in a request that already stands."""
