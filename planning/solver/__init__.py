"""The solver: exact trips from a notepad, and explanations where there is none."""
