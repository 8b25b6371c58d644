"""Someone's words, with who wrote them, when and where."""

from collections.abc import Iterator

from bot.sweep.model import Quotation
from bot.text import one_line
from index.links.sentences import Sentence, Turn, conversation
from index.store.store import Store
from index.threads.refs import Ref, parse_ref

_LONGEST = 300


def quotation_of(turn: Turn, text: str) -> Quotation:
    return Quotation(text=one_line(text, _LONGEST), by=turn.by, at=turn.at, url=turn.url)


def quotations_for(store: Store, source_url: str, sentence: str) -> tuple[Quotation, ...]:
    """A link's own author and date may be those of someone who confirmed it, so the sentence is looked up."""
    for turn, sentences in _turns_at(store, source_url) if sentence else ():
        if any(each.text == sentence for each in sentences):
            return (quotation_of(turn, sentence),)
    return ()


def is_still_said(store: Store, quotation: Quotation) -> bool:
    for turn, sentences in _turns_at(store, quotation.url):
        texts = [each.text for each in sentences]
        if any(quotation_of(turn, text).text == quotation.text for text in (*texts, " ".join(texts))):
            return True
    return False


def _turns_at(store: Store, url: str) -> Iterator[tuple[Turn, list[Sentence]]]:
    thread = store.get(source) if (source := parse_ref(url)) else None
    return (said for said in (conversation(thread, store.projects) if thread else ()) if said[0].url == url)


def quoted_threads(quotations: tuple[Quotation, ...]) -> tuple[Ref, ...]:
    return tuple(filter(None, (parse_ref(quotation.url) for quotation in quotations)))
