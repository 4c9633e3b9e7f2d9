"""From a Sheet to its Layout, and the ways that people write moves and marks."""
