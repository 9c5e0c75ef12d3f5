"""Simulated curators, to measure the rankers."""
