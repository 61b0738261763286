"""Postgres, Temporal and a worker on this machine, for users who have no servers."""
