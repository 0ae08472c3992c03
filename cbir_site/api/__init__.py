"""The HTTP API: thin callers of what the pages and commands call, with the same forms."""
