"""The second paper's end-to-end spotter."""
