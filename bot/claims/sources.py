"""Tie a comment to the text that it quotes or relies on, so that it can be taken back when that text goes."""

import re
from collections.abc import Iterable, Iterator
from zlib import crc32

from msgspec.structs import replace

from bot.claims.model import Claims, Origin, Source
from index.store.store import Store
from index.threads.authors import OWN_MARKER
from index.threads.model import Thread
from index.threads.refs import Ref, is_name

QUOTED = re.compile(r"`([^`]*)`")  # other people's words stand nowhere else
_WORD = re.compile(r"\w+")


def with_sources(claims: Claims, text: str, own: Ref, store: Store) -> Claims:
    """`text` is the comment. A word of the `own` thread counts only if no cited thread has it too."""
    quoted = set(_WORD.findall(" ".join(QUOTED.findall(text))))
    relied_on = {claim.source_url for claim in claims.cited}
    threads = sorted(store.get_many({*claims.refs, own}), key=lambda thread: (thread.ref == own, thread.ref))
    sources, from_others = [], set[str]()
    for thread in threads:
        marks, left = [], quoted - from_others if thread.ref == own else quoted
        for part, url, words in _parts(thread):
            found = left.intersection(_WORD.findall(words)) if left else left
            marks += [_mark(part, word) for word in (*sorted(found), *[words] * (url in relied_on))]
            left, from_others = left - found, from_others | found
        if thread.merge_commit and thread.repo in store.history.repo_names():  # a force-push takes it away
            marks.append(_mark("merged as", thread.merge_commit))
        sources.append(Source(thread.ref, tuple(marks)))
    origins = (origin for thread in threads for origin in _origins(thread, text))
    return replace(claims, sources=tuple(sources), origins=tuple(origins))


def still_holds(thread: Thread, source: Source) -> bool:
    marks = set(source.marks) - {_mark("merged as", thread.merge_commit or "")}
    for part, _, words in _parts(thread):
        if marks:
            marks.difference_update(_mark(part, word) for word in (words, *set(_WORD.findall(words))))
    return not marks


def word_hashes(thread: Thread) -> set[int]:
    return {mark for _, _, words in _parts(thread) for mark in _hashes(_WORD.findall(words))}


def quoted_hashes(text: str) -> set[int]:
    return _hashes(_quoted_words(text))


def may_be_in_history(thread: Thread, part: str) -> bool:
    """A deleted comment takes its edit history with it."""
    return part == "body" or any(each.id == part for each in thread.comments)


def without_unsaid(text: str, threads: Iterable[Thread]) -> str:
    """Blanks each quotation that has a word which none of the threads has."""
    said = {word for thread in threads for _, _, words in _parts(thread) for word in _WORD.findall(words)}
    return QUOTED.sub(lambda span: span[0] if is_name(span[1]) or said >= {*_WORD.findall(span[1])} else "`…`", text)


def _origins(thread: Thread, text: str) -> Iterator[Origin]:
    left = _quoted_words(text)
    for part, _, words in _parts(thread):
        if found := left and left.intersection(_WORD.findall(words)):
            yield Origin(thread.ref, _holder(thread, part), tuple(sorted(_hashes(found))))
            left = left - found


def _holder(thread: Thread, part: str) -> str:
    """An attached log stays in sight for as long as the text that links to it."""
    if part not in thread.attachments:
        return part
    return next((each.id for each in thread.comments if part in each.body and part not in thread.body), "body")


def _quoted_words(text: str) -> set[str]:
    return {word for span in QUOTED.findall(text) if not span.startswith("/seenit") for word in _WORD.findall(span)}


def _hashes(words: Iterable[str]) -> set[int]:
    return {_mark("word", word) for word in set(words)}


def _parts(thread: Thread) -> Iterator[tuple[str, str, str]]:
    """Each text's name, address and words."""
    yield "title", thread.url, thread.title
    yield "body", thread.url, thread.body
    yield from ((url, url, log) for url, log in thread.attachments.items())
    # Not `human_comments`: the asking comment is none, and seenit's own would vouch for themselves.
    said = (each for each in thread.comments if not each.minimized and OWN_MARKER not in each.body)
    yield from ((comment.id, thread.comment_url(comment.id), comment.body) for comment in said)


def _mark(part: str, text: str) -> int:
    return crc32(f"{part} {text}".encode())
