"""Torch modules, one folder per architecture."""
