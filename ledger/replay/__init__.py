"""A trip's state from its events alone, worked out without the database's routines."""
