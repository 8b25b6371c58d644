"""Read a thread or a new report into a `Profile`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from msgspec.structs import replace

from index.logs.frames import CRASH_HANDLER, NEAREST_EXPORT, SYSTEM_LIBRARY
from index.logs.model import Failure, History, Reading
from index.logs.names import caller_key
from index.logs.read import read_text
from index.logs.trigger import options_in
from index.profile.model import Profile, Text
from index.profile.terms import (
    ANY_NAME,
    name_term,
    names_in,
    packed,
    phrase_terms,
    sampled,
    signature_term,
    signature_terms,
    trigger_terms,
    unpacked,
    word_terms,
)
from index.threads.authors import human_comments
from index.threads.model import Thread
from index.threads.refs import Ref

_MOST_SIGNATURES = 6
_INNER_CALLERS = 6
_MOST_FILES, _MOST_NAMES = 100, 3000
_NOT_THE_TOOLS = (CRASH_HANDLER, SYSTEM_LIBRARY, NEAREST_EXPORT)
# A reference says nothing about the bug, and a closing keyword would give a fix away to the ranker that must infer it.
_REFERENCE = re.compile(
    r"\b(?:(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)\b:?(?: issue)? *"
    r"(?:(?:[\w./-]{0,80}#\d+|https?://\S+)|(?=[.,]? *$))"
    r"|https?://\S+)|(?<!\S)[@#][\w/-]+",
    re.IGNORECASE | re.MULTILINE,
)


def profile_of(thread: Thread, culprits: Iterable[Ref] = ()) -> Profile:
    comments = human_comments(thread)
    later = [_read(text) for text in chain(thread.attachments.values(), (comment.body for comment in comments))]
    closed_at = thread.merged_at or thread.closed_at
    profile = profile_of_text(thread.title, _read(thread.body, thread.title), later, culprits, thread.files)
    return replace(
        profile,
        other_names=_other_names(thread, profile),
        url=thread.url,
        repo=thread.repo,
        number=thread.number,
        is_pull=thread.is_pull,
        author=thread.author,
        state=thread.state,
        state_reason=thread.state_reason,
        has_patch=thread.diff is not None,
        tests=thread.merged_tests or (sampled(thread.diff.tests) if thread.diff else b""),
        is_draft=thread.is_draft,
        created_at=thread.created_at.timestamp(),
        closed_at=closed_at.timestamp() if closed_at else None,
        active_at=(comments[-1] if comments else thread).created_at.timestamp(),
        comment_count=len(comments),
        labels=thread.labels,
    )


def profile_of_text(
    title: str, opening: Reading, later: Sequence[Reading] = (), culprits: Iterable[Ref] = (), files: Sequence[str] = ()
) -> Profile:
    readings = [opening, *later]
    distinct = dict.fromkeys(failure.signature for reading in readings for failure in reading.failures)
    signatures = tuple(distinct)[:_MOST_SIGNATURES]
    headline, prose = _without_references(title), _without_references(opening.prose)
    failures = "\n".join(map(_failure_words, opening.failures[:_MOST_SIGNATURES]))
    talk = ((_without_references(said.prose), *map(_failure_words, said.failures[:2]), said.code) for said in later)
    files = files[:_MOST_FILES]
    return Profile(
        title=title,
        files=tuple(files),
        target=opening.target,
        build=opening.build,
        history=History(
            tuple(sorted({ref.id[:7] for ref in culprits if ref.kind == "commit"})),
            tuple(sorted({version for said in readings for version in said.since})),
        ),
        signatures=signatures,
        text=Text(
            title=packed(word_terms(headline), 60),
            prose=packed(word_terms(prose), 300),
            code=packed(word_terms(opening.code), 200),
            failure=packed(word_terms(failures), 150),
            setting=packed(word_terms(" ".join(map(_setting_words, opening.failures[:1]))), 120),
            phrases=packed(chain(phrase_terms(headline), phrase_terms(prose)), 200),
            trigger=packed(trigger_terms(next(filter(None, (reading.code for reading in readings)), "")), 200),
            signature=packed(chain.from_iterable(map(signature_terms, signatures)), 120),
            frames=_log_terms("frame", (name for said in readings for name in _frame_names(said)), 80),
            steps=_log_terms("step", (step for said in readings for step in _steps(said)), 20),
            places=_log_terms("place", (place for said in readings for place in said.places), 30),
            options=_log_terms("option", (option for said in readings for option in _options(said)), 60),
            talk=packed(chain.from_iterable(map(word_terms, chain.from_iterable(talk))), 600),
            paths=packed(word_terms("\n".join(files)), 300),
        ),
        views=(_digest(headline, prose, opening), headline[:200]),
    )


def texts_of(thread: Thread) -> Iterator[tuple[str, str]]:
    """All that people wrote in it, each with its place in words."""
    yield "its title", thread.title
    yield "its text", thread.body
    yield "its list of files", "\n".join(thread.files)
    yield from (("an attached log", text) for text in thread.attachments.values())
    yield from (("a comment", said.body) for said in human_comments(thread))


def _other_names(thread: Thread, profile: Profile) -> bytes:
    callers = (caller for signature in profile.signatures for caller in signature.callers)  # as they read demangled
    names = names_in("\n".join([*(text for _, text in texts_of(thread)), *callers]))
    terms = {*map(name_term, names)} if len(names) <= _MOST_NAMES else {ANY_NAME}
    return packed(sorted(terms - set(unpacked(profile.text.everything).tolist())), _MOST_NAMES)


def _read(text: str, title: str = "") -> Reading:
    # A new comment makes the whole thread be read again; most of it was read moments ago.
    return (_read_cached if len(text) < 20_000 else _read_cached.__wrapped__)(text, title)


@lru_cache(maxsize=2048)
def _read_cached(text: str, title: str) -> Reading:
    return read_text(text, title)


def _without_references(text: str) -> str:
    return _REFERENCE.sub("", text[:20_000]).strip()


def _log_terms(part: str, values: Iterable[str], most: int) -> bytes:
    return packed((signature_term(part, value) for value in values), most)


def _frame_names(reading: Reading) -> Iterable[str]:
    """A release build names other frames than a debug build does, so all of them are kept."""
    frames = (frame for failure in reading.failures[:2] for frame in failure.frames)
    return (caller_key(frame.function) for frame in frames if frame.function and frame.skipped not in _NOT_THE_TOOLS)


def _steps(reading: Reading) -> Iterable[str]:
    return (*reading.steps, "\n".join(reading.steps)) if reading.steps else ()


def _options(reading: Reading) -> Iterable[str]:
    texts = (reading.prose, reading.code, *(failure.setting for failure in reading.failures[:2]))
    return chain.from_iterable(map(options_in, texts))


def _failure_words(failure: Failure) -> str:
    signature = failure.signature
    return " ".join(
        [failure.message[:300], signature.pass_name, signature.op, signature.file, *signature.callers[:_INNER_CALLERS]]
    )


def _setting_words(failure: Failure) -> str:
    return " ".join([*failure.signature.callers[_INNER_CALLERS:], failure.setting])


def _digest(title: str, prose: str, reading: Reading) -> str:
    """Each part is cut to a share of the model's budget, so that a long one cannot push out the rest."""
    failure = ""
    if reading.failures:
        first = reading.failures[0]
        message = "" if first.message[:60] in title else first.message[:160]
        failure = " ".join([message, first.signature.pass_name, *first.signature.callers[:2]])
    parts = (title[:200], failure[:240], prose[: 350 if reading.code else 700], reading.code[:600])
    return "\n".join(filter(None, (" ".join(part.split()) for part in parts)))
