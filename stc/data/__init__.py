"""Labelled sets on disk."""
