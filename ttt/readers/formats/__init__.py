"""From a file to a Sheet of text fields."""
