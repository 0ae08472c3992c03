"""Folders, photos, background work and the column index."""
