"""The owner's side of a study: its design, result lists, ground truth and fitted weights."""
