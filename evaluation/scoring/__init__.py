"""The mathematics and file formats of retrieval studies. Nothing here imports Django."""
