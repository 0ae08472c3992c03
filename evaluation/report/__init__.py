"""A study's findings, as pages and as files."""
