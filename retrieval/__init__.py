"""Search by content: from pixels to results."""
