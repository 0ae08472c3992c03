"""The experiments of Vogel & Schiele (ECCV 2002), on the labelled photos of this library."""
