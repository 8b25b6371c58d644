"""Someone's words, with who wrote them, when and where."""

from bot.sweep.model import Quotation
from bot.text import one_line
from index.links.sentences import Turn, conversation
from index.store.store import Store
from index.threads.refs import Ref, parse_ref

_LONGEST = 300


def quotation_of(turn: Turn, text: str) -> Quotation:
    return Quotation(text=one_line(text, _LONGEST), by=turn.by, at=turn.at, url=turn.url)


def quotations_for(store: Store, source_url: str, sentence: str) -> tuple[Quotation, ...]:
    """A link's own author and date may be those of someone who confirmed it, so the sentence is looked up."""
    source = parse_ref(source_url) if sentence else None
    thread = store.get(source) if source else None
    for turn, sentences in conversation(thread, store.projects) if thread else ():
        if turn.url == source_url and any(each.text == sentence for each in sentences):
            return (quotation_of(turn, sentence),)
    return ()


def quoted_threads(quotations: tuple[Quotation, ...]) -> tuple[Ref, ...]:
    return tuple(filter(None, (parse_ref(quotation.url) for quotation in quotations)))
