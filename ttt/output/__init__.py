"""Turns results into words, pictures, pages and files. Nothing here knows how to play."""
