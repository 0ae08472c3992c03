"""Ground truth: reading, saving, importing and exporting labels, and the pages for it."""
