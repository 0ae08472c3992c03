"""Keyword search that ignores letter case, accents and Unicode form."""

import re
import unicodedata


def words_of(text: str) -> list[str]:
    """
    >>> words_of("Café_du-Nord 2019.JPG")
    ['cafe', 'du', 'nord', '2019', 'jpg']
    """
    letters = unicodedata.normalize("NFKD", text.casefold()).casefold()  # ™ becomes capitals.
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def searchable(*texts: str) -> str:
    """The value of `Photo.words`: each word once, after a space, so that prefixes can be found."""
    return "".join(f" {word}" for word in dict.fromkeys(words_of(" ".join(texts))))


def name_key(name: str) -> str:
    """A file name or path, however it is typed."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()


def name_stem(name: str) -> str:
    """What all the ways to name a file have in common.

    >>> name_stem("trip/Beach.2.JPG"), name_stem("beach~0a1b")
    ('beach', 'beach')
    """
    return name_key(name).rpartition("/")[2].partition(".")[0].partition("~")[0]
