"""A text as an array of hashed words: the one tokeniser behind duplicates, fingerprints and linear models.

It works on bytes with NumPy, several times faster than making a string of each word. Stored aliases, fingerprints and
models rest on these hashes, so they never change.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]

# Letter case and punctuation are dropped, because they reflect an outlet's typesetting and not the content.
_FOLD = bytes(byte if byte > 127 else ord(chr(byte).lower()) if chr(byte).isalnum() else 0 for byte in range(256))
_PADDING = bytes(8)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIX, _MIX_HEAD, _MIX_TAIL = np.uint32(0x9E3779B1), np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def hash_words(text: str) -> Words:
    """A hash of each word, computed from its first eight bytes, its last eight and its length."""
    return _hash(text.encode(errors="ignore"))[0]


def hash_each(texts: Sequence[str]) -> list[Words]:
    """`hash_words` of several texts in one pass, which spares most of the cost of calling NumPy."""
    encoded = [text.encode(errors="ignore") for text in texts]
    words, starts = _hash(b" ".join(encoded))
    bounds = starts.searchsorted([*accumulate((len(text) + 1 for text in encoded), initial=len(_PADDING))])
    return [words[start:end] for start, end in pairwise(bounds.tolist())]


def _hash(text: bytes) -> tuple[Words, NDArray[np.intp]]:
    """The words' hashes, and where each word starts in the padded text."""
    buffer = bytearray(_PADDING + text.translate(_FOLD) + _PADDING)
    data = np.frombuffer(buffer, np.uint8)
    if not text.isascii():
        _blank_other_punctuation(data)
    is_letter = data != 0
    edges = np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    lengths = ends - starts
    eights = np.ndarray(len(data) - 7, "<u8", buffer, strides=(1,))  # the eight bytes from each position on
    heads = eights[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]
    tails = (eights[ends - 8] + lengths.astype(np.uint64)) * (lengths > 8)
    mixed = heads * _MIX_HEAD + tails * _MIX_TAIL
    return ((mixed ^ (mixed >> 32)) * _MIX_HEAD >> 32).astype(np.uint32), starts


def ngrams(words: Words, n: int) -> Words:
    """A hash of each word n-gram, in order."""
    count = max(len(words) - n + 1, 0)
    hashes = words[:count]
    for offset in range(1, n):
        hashes = (hashes ^ (hashes >> 15)) * _MIX + words[offset : offset + count]
    return hashes


def _blank_other_punctuation(data: NDArray[np.uint8]) -> None:
    """In UTF-8, U+0080 to U+00BF start with C2, and U+2000 to U+2FFF, curly quotes and dashes among them, with E2."""
    for first_byte, size in ((0xC2, 2), (0xE2, 3)):
        data[np.flatnonzero(data == first_byte)[:, None] + np.arange(size)] = 0
