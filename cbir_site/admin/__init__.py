"""The Django admin. It lives here because its lists join what several apps know of a photo."""
