"""Pixels in, arrays out. Nothing here imports Django."""
