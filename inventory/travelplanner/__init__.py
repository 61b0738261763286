"""Reads the database of the TravelPlanner benchmark (Xie et al., 2024) as it does."""
