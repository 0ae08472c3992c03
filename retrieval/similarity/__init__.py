"""Exact similarity search (Batko, Kohoutková & Novák, SISAP 2009)."""
