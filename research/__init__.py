"""Measuring plans against published benchmarks."""
