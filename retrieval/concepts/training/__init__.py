"""Rebuilds the built-in detectors from labelled folders. Nothing at run time imports this."""
