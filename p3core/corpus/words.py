"""A text as an array of hashed words: the one tokeniser behind duplicates, fingerprints and linear models."""

import re
import zlib

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]

# Letter case and punctuation are dropped: they show who typeset a text, not what it says.
_ASCII = bytes(byte if byte > 127 else ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(256))
_OTHER_PUNCTUATION = re.compile(rb"\xe2[\x80-\x81].|\xc2.", re.DOTALL)  # UTF-8 of U+2000-207F and U+0080-00BF
_MIX = np.uint32(0x9E3779B1)


def hash_words(text: str) -> Words:
    encoded = text.encode(errors="ignore")
    if not text.isascii():
        encoded = _OTHER_PUNCTUATION.sub(b" ", encoded)
    words = encoded.translate(_ASCII).split()
    return np.fromiter(map(zlib.crc32, words), np.uint32, len(words))


def ngrams(words: Words, n: int) -> Words:
    """A hash of each run of `n` words, in order."""
    count = max(len(words) - n + 1, 0)
    hashes = words[:count]
    for offset in range(1, n):
        hashes = (hashes ^ (hashes >> 15)) * _MIX + words[offset : offset + count]
    return hashes
