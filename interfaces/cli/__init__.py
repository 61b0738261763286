"""The `wayhold` command."""
