"""The built-in CTC recogniser."""
