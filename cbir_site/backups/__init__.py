"""One archive of all that cannot be derived, which restores into either kind of database."""
