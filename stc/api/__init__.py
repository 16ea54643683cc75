"""Whole jobs, for Python and the command line alike. These join packages that may not import each other."""
