"""One training loop, and one task per architecture."""
