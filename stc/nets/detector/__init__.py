"""The built-in text detector."""
