"""Concept search with predicted precision and recall (Vogel & Schiele, ECCV 2002)."""
