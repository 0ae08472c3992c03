"""Teaching a concept from the library's own labels, measuring it, and choosing what to label."""
