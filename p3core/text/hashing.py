"""Hashes that are the same on every machine. Stored ids depend on them, so they must never change."""

import json

import xxhash

_as_json = json.JSONEncoder(sort_keys=True, default=str).encode


def number(*parts: object) -> int:
    """A 64-bit hash of plain values."""
    return xxhash.xxh3_64_intdigest(_as_json(parts).encode())


def digest(*parts: object) -> str:
    return f"{number(*parts):016x}"


def text_digest(text: str | None) -> str:
    return xxhash.xxh3_64_hexdigest((text or "").encode())
