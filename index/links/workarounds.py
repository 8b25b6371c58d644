"""Finds the sentence in which someone says what got them past the problem."""

import re
from datetime import datetime

from msgspec import Struct

from index.links.cues import load_cues
from index.links.sentences import BREAK, conversation
from index.threads.model import Thread

_MAX_SENTENCE = 300
_ADDRESSEES = re.compile(r"(?<![\w`])@[\w/-]+[,:]? ?")


class Quote(Struct, frozen=True):
    text: str  # names nobody
    url: str
    at: datetime


def find_workaround(thread: Thread) -> Quote | None:
    """The latest sentence of an issue that names both something to do and its success."""
    if thread.is_pull:
        return None
    cues = load_cues().remedy
    found = None
    for turn, sentences in conversation(thread):
        for sentence in sentences if turn.index else []:
            # One that ends in a colon is no use without the code that follows it.
            if len(sentence.masked) > _MAX_SENTENCE or "\n\n" in sentence.masked or sentence.masked.endswith(":"):
                continue
            wording = f"{BREAK} {sentence.wording}"
            worked = cues["outright"].search(wording) or (
                cues["success"].search(wording) and cues["action"].search(wording)
            )
            if worked and not cues["doubt"].search(wording):
                found = Quote(_ADDRESSEES.sub("", sentence.text), turn.url, turn.at)
    return found
