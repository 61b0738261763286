"""The rules of a trip, each a small named unit."""
