"""Turns English text, or a structured request, into a request in the inventory's own names."""
