"""The five MPEG-7 visual descriptors of CoPhIR, as the reference software computes them.

`extraction.describe` is the way in. `descriptors` and `tables` import no Numba.
"""
