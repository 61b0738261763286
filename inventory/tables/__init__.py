"""Reads an operator's own tables, as people save them. docs/inventory.md has the format."""
