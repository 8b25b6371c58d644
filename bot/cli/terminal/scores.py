"""The results of replay and calibration, for the terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.markdown import Markdown
from rich.text import Text

from bot.cli.terminal.screen import Screen, columns, plain, spaced
from bot.render.comment import FOOTER
from bot.render.figures import counted
from bot.replay.chores import Chores
from bot.replay.run import Review
from index.ranking.scoring import Scores

if TYPE_CHECKING:
    from bot.replay.calibrate import Trial

_OUTCOMES = {
    "right": "Latest comments that agree with what people concluded",
    "wrong": "Latest comments that go against what people concluded",
    "unconfirmed": "Latest comments with no recorded outcome",
}


def print_review(screen: Screen, review: Review) -> None:
    for outcome, heading in _OUTCOMES.items():
        if shown := [said for said in review.latest if said.outcome == outcome]:
            screen.heading(heading)
        for said in shown:
            screen.say(Text(), spaced(screen.link(said.url, said.url), plain(said.title, "bold")), indent=2)
            screen.say(Markdown(said.comment.removesuffix(FOOTER)), indent=4)
    scores, comments = review.scores, sum(review.comments.values())
    screen.heading("Replay", plain(f"{counted(review.issues, 'issue')}; seenit would have commented on {comments:,}"))
    rows = [(f"{comments / max(review.issues, 1):.1%}", "of issues got a comment")]
    if settled := review.comments["right"] + review.comments["wrong"]:
        with_outcome = f"of {counted(settled, 'comment')} with a recorded outcome were right"
        rows.append((f"{review.comments['right'] / settled:.0%}", with_outcome))
    if unconfirmed := review.comments["unconfirmed"]:
        rows.append((f"{unconfirmed:,}", "of the comments have no recorded outcome; read some to judge them"))
    if scores.answered:
        rows += [
            (f"{scores.top1:.0%}", f"of {counted(scores.answered, 'known duplicate')} had the original first"),
            (f"{scores.top3:.0%}", "had it among the first three"),
            (f"{scores.caught_by_default:.0%}", "had it first and called likely"),
        ]
    if scores.distinct:
        own_fix = f"of {counted(scores.distinct, 'issue')} with a fix of their own were called likely duplicates"
        rows.append((f"{scores.false_alarms_by_default:.1%}", own_fix))
    screen.say(columns((plain(share, "bold"), plain(text)) for share, text in rows), indent=2)
    if not (scores.answered or scores.distinct):
        nothing = "The tracker records no duplicates or fixes for these issues, so there is nothing to score."
        screen.say(plain(nothing), indent=2)
    _print_chores(screen, review.chores, max(review.issues, 1))


def _print_chores(screen: Screen, chores: Chores, issues: int) -> None:
    labels, asks = chores.labels, chores.asks
    rows = [(f"{labels.total() / issues:.0%}", "of issues would get a label, with labels = true")]
    if settled := labels["right"] + labels["wrong"]:
        compared = f"of {counted(settled, 'label')} on issues whose component people labelled were right"
        rows.append((f"{labels['right'] / settled:.1%}", compared))
    rows.append((f"{asks.total() / issues:.1%}", "of issues would be asked for what they lack, with ask = true"))
    if asks:
        rows.append((f"{asks[True]:,}", f"of those {asks.total():,} were asked by a person too"))
    if chores.missed_asks:
        rows.append((f"{chores.missed_asks:,}", "other crash reports were asked only by a person"))
    screen.heading("Chores")
    screen.say(columns((plain(share, "bold"), plain(text)) for share, text in rows), indent=2)


def print_trials(screen: Screen, trials: Sequence["Trial"], weights_path: Path) -> None:
    from bot.replay.calibrate import LEAST_OUTCOMES

    for trial in trials:
        screen.heading(trial.ranker.replace("_", " ").capitalize(), plain("refitted" if trial.kept else "unchanged"))
        if trial.current and trial.refitted:
            rows = [("now", trial.current), ("refitted", trial.refitted)]
            screen.say(columns((plain(name, "dim"), _summary(scores)) for name, scores in rows), indent=2)
        else:
            found = f"{trial.answered} reports with a known answer and {trial.unanswered} without"
            screen.say(plain(f"Too little history: {found}. It needs {LEAST_OUTCOMES} of each."), indent=2)
    if any(trial.kept for trial in trials):
        screen.say(Text(), plain(f"Saved in {weights_path}. Restart the server to use it; remove it to go back."))


def _summary(scores: Scores) -> Text:
    return plain(
        f"first {scores.top1:.0%}, in the first three {scores.top3:.0%}, first and likely "
        f"{scores.caught_by_default:.0%}, false alarms {scores.false_alarms_by_default:.1%}"
    )
