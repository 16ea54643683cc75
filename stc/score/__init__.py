"""Metrics, computed from pages and labels."""
