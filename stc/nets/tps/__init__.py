"""The first paper's recogniser."""
