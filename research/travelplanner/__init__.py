"""Scoring plans as the TravelPlanner benchmark does (Xie et al., 2024)."""
