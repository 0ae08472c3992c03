"""Studies, the survey, ground truth and the papers' experiments."""
