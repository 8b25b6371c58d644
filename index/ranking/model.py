"""A ranker is two weighted sums: the first orders the candidates, and the second says how likely each is."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from index.errors import BadInputError
from index.profile.model import Profile
from index.ranking.overlap import Column
from index.ranking.signals import Signals

SHIPPED = Path(__file__).with_name("weights.json")
FORMAT = 2  # raise it when a signal changes its meaning
_WIDEST_MARGIN = 8.0
_NEIGHBOURHOOD = 3.0  # a candidate that scores this much below the best counts a third as much
_BARE_TITLE_TERMS, _BARE_PROSE_TERMS = 3, 40


class Ranker(Struct, frozen=True):
    order: dict[str, float]
    confidence: dict[str, float]
    bias: float
    likely_at: float
    related_at: float
    proof: tuple[float, float] = (1.0, 0.0)  # the slope and bias of `given_proof`

    def given_proof(self, probabilities: Column) -> Column:
        """Where two reports have the same log, the rest of the evidence counts for less."""
        slope, bias = self.proof
        return _probability(slope * log_odds(probabilities) + bias)

    def probabilities(self, signals: Signals) -> Column:
        """They fall strictly in the order of the first sum."""
        signals = with_standing(self.order, signals)
        best_first = np.argsort(-signals["score"], kind="stable")
        logits = (weighted_sum(self.confidence, signals) + self.bias)[best_first]
        logits = np.minimum.accumulate(logits) - 0.001 * np.arange(len(logits))
        return _probability(logits[best_first.argsort()])


def _probability(logits: Column) -> Column:
    probabilities: Column = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def log_odds(probabilities: Column) -> Column:
    odds: Column = np.log(probabilities + 1e-12) - np.log(1 - probabilities + 1e-12)
    return odds


class _Versioned(Struct, frozen=True):
    format: int


class Weights(_Versioned, frozen=True):
    rankers: dict[str, Ranker]  # by the names in recipes.toml
    model: str = ""  # the one that they were calibrated with

    def for_duplicates(self, report: Profile) -> Ranker:
        return self.rankers[duplicate_ranker_name(report)]

    def for_fixes(self, report: Profile) -> Ranker:
        return self.rankers[fix_ranker_name(report)]


def duplicate_ranker_name(report: Profile) -> str:
    """Without a date there is no age and no "still open", and a bare log has little but its frames."""
    kind = "crashes" if any(signature.is_crash for signature in report.signatures) else "reports"
    if report.created_at:
        return kind
    is_bare = len(report.text.title) // 4 <= _BARE_TITLE_TERMS and len(report.text.prose) // 4 <= _BARE_PROSE_TERMS
    return "logs" if kind == "crashes" and is_bare else f"undated_{kind}"


def fix_ranker_name(report: Profile) -> str:
    return "fixes" if report.created_at else "undated_fixes"


def weighted_sum(weights: dict[str, float], signals: Signals) -> Column:
    total: Column = np.array(list(weights.values())) @ np.stack([signals[name] for name in weights])
    return total


def with_standing(order: dict[str, float], signals: Signals) -> Signals:
    """Adds each candidate's score, and how it stands against those that are not known to be the same bug."""
    score = weighted_sum(order, signals)
    odds = np.exp(score - score.max()) + 1e-300
    if "group" not in signals:  # changes, each of which stands alone. They may be too many for a table of all pairs.
        best_rival = np.full(len(score), score.max())
        best_rival[score.argmax()] = np.delete(score, score.argmax()).max(initial=-np.inf)
        return signals | _standing(score, odds / odds.sum(), best_rival)
    same = signals["group"][:, None] == signals["group"]
    if "same_log" in signals:  # open issues with the report's very log are not each other's rivals
        copies = signals["same_log"] > signals["settled"]
        same |= copies[:, None] & copies
    standing = _standing(score, same @ odds / odds.sum(), np.where(same, -np.inf, score).max(axis=1))
    if "age" in signals:  # where look-alikes have been fixed one by one, the next is new too
        nearness = odds ** (1 / _NEIGHBOURHOOD)
        standing["settled_neighbours"] = ~same @ (nearness * signals["settled"]) / (nearness.sum() + 0.5)
    return signals | standing


def _standing(score: Column, share: Column, best_rival: Column) -> Signals:
    return {"score": score, "share": np.log(share), "margin": np.minimum(score - best_rival, _WIDEST_MARGIN)}


def load_weights(own: Path, model: str) -> Weights:
    """The weights that `seenit calibrate` left at `own`, if they are for these signals and this model."""
    try:
        if own.exists() and msgspec.json.decode(text := own.read_bytes(), type=_Versioned).format == FORMAT:
            calibrated = msgspec.json.decode(text, type=Weights)
            return calibrated if calibrated.model == model else shipped_weights()
    except msgspec.DecodeError as error:
        raise BadInputError(f"{own} is damaged ({error}). Remove it, and run `seenit calibrate` again.") from None
    return shipped_weights()


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)
