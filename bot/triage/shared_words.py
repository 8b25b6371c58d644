"""The words that a report shares with a candidate, and that a reader would take as evidence."""

from bot.text import quoted
from index.logs.trigger import constructs
from index.profile.model import Profile
from index.profile.terms import is_identifier, token_terms, tokens_of, unpacked
from index.search.candidates import Pool
from index.search.words import everyday_words

_LEAST_RARITY, _LEAST_CONSTRUCT_RARITY = 0.45, 0.6
_MOST_WORDS, _MOST_CONSTRUCTS = 3, 2
_LEAST_TITLE, _SAME_TITLE = 5, 0.8  # terms in common, and their share


class RareWords:
    """Names from code, and words from the titles. Two reports share other words by chance, however rare."""

    def __init__(self, pool: Pool, prose: str, code: str) -> None:
        self._rarity = dict(zip(pool.terms.tolist(), pool.rarity.tolist(), strict=True))
        self._in_title = _terms(pool.report.text.title)
        self._words = self._rarest(tokens_of(f"{pool.report.title}\n{prose}"), _LEAST_RARITY)
        self._constructs = self._rarest([token.lstrip("@#!") for token in constructs(code)], _LEAST_CONSTRUCT_RARITY)
        self._in_failure = _terms(pool.report.text.failure)

    def shared_with(self, candidate: Profile, unless_in: str = "") -> str:
        anywhere, in_both_titles = _terms(candidate.text.everything), _terms(candidate.text.title) & self._in_title
        if len(in_both_titles) >= max(_LEAST_TITLE, _SAME_TITLE * len(_terms(candidate.text.title) | self._in_title)):
            return "nearly the same title"
        in_both_titles -= everyday_words()
        shared = [
            word
            for term, word in self._words.items()
            if term in (anywhere if is_identifier(word) else in_both_titles) and word not in unless_in
        ]
        return f"both mention {', '.join(quoted(word, 50) for word in shared[:_MOST_WORDS])}" if shared else ""

    def constructs_shared_with(self, candidate: Profile) -> list[str]:
        """Reporters name things alike too, so a plain word counts only if one of the titles has it."""
        in_code = _terms(candidate.text.code) - self._in_failure
        in_a_title = _terms(candidate.text.title) | self._in_title
        shared = (
            word
            for term, word in self._constructs.items()
            if term in in_code and (term in in_a_title or word.startswith("_") or ("." in word and is_identifier(word)))
        )
        return list(shared)[:_MOST_CONSTRUCTS]

    def _rarest(self, tokens: list[str], least: float) -> dict[int, str]:
        """By their terms, as the author first spelled them."""
        spelled = {terms[0]: token for token in reversed(tokens) if len(token) > 1 and (terms := token_terms(token))}
        rare = [term for term in spelled if self._rarity.get(term, 0) >= least]
        rare.sort(key=lambda term: -self._rarity[term] * (1.5 if term in self._in_title else 1))
        return {term: spelled[term] for term in rare}


def _terms(packed: bytes) -> set[int]:
    return set(unpacked(packed).tolist())
