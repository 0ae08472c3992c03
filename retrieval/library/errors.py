class LibraryError(Exception):
    """Something that the user can put right. The text names the cause and is shown as it is."""
