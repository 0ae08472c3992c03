"""The mathematics of predicting precision and recall. Nothing here imports Django."""
