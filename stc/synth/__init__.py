"""Synthetic crops and scenes."""
