"""What is kept of a diff: packed hashes, and no code."""

from msgspec import Struct


class TextDigest(Struct, frozen=True, array_like=True):
    names: bytes = b""  # whole, as they are spelled
    words: bytes = b""  # their parts, stemmed


class DiffDigest(Struct, frozen=True, array_like=True):
    added: TextDigest = TextDigest()
    removed: TextDigest = TextDigest()
    functions: TextDigest = TextDigest()  # those that it changes
    lines: int = 0
    tests: bytes = b""  # runs of tokens in the tests that it adds
