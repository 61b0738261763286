"""Temporal workflows: order and time only."""
