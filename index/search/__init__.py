"""Signatures, words and meaning give candidates; learned rankers order them."""
