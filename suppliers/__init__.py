"""Search, hold, confirm, cancel and look up at one supplier."""
