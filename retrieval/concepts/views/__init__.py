"""The pages that find photos, and what leads on from them."""
