"""Tessera against its alternatives, side by side: `python -m benchmarks [NAME…] [--json]`."""
