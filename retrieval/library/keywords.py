"""Keyword search that ignores letter case, accents and Unicode form."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import or_
from zlib import crc32

SIGNATURE_BITS = 256
_PREFIXES = (3, 4, 6)


def words_of(text: str) -> list[str]:
    """
    >>> words_of("Café_du-Nord 2019.JPG")
    ['cafe', 'du', 'nord', '2019', 'jpg']
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def searchable(*texts: str) -> str:
    """The value of `Photo.words`: each word once, after a space, so that prefixes can be found."""
    return "".join(f" {word}" for word in dict.fromkeys(words_of(" ".join(texts))))


@lru_cache(maxsize=100_000)
def signature(word: str) -> int:
    """Bits that every word beginning like this one also sets: a Bloom filter of prefixes."""
    hashes = (crc32(word[:length].encode()) for length in _PREFIXES if length <= len(word))
    bits = {value >> shift & (SIGNATURE_BITS - 1) for value in hashes for shift in (0, 8)}
    return sum(1 << bit for bit in bits)


def signature_of_all(words: Iterable[str]) -> int:
    return reduce(or_, map(signature, words), 0)
