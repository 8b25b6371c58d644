"""What is known of one stored thread."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from bot.lookup.hits import HitKind, kind_of
from bot.pins.model import PinnedBy
from bot.pins.stored import landed
from bot.workspace import Workspace
from index.errors import NotFoundError
from index.links.graph import LinkGraph
from index.links.model import KnownLink
from index.links.pulls import pull_role
from index.links.workarounds import Quote, find_workaround
from index.logs.model import Failure, Signature
from index.logs.read import read_text
from index.projects.catalog import Projects
from index.threads.authors import human_comments
from index.threads.model import Correction, Thread
from index.threads.refs import Ref


class ShownComment(Struct, frozen=True):
    author: str
    created_at: datetime
    body: str


class PostedFailure(Failure, frozen=True, kw_only=True):
    source: str  # whose it is, in words
    source_url: str
    is_reporters: bool


class Known(Struct, frozen=True, kw_only=True):
    url: str
    ref: Ref
    kind: HitKind
    title: str
    author: str
    state: str
    role: str | None  # for a pull request: fix, workaround or bump, by its own account
    created_at: datetime
    closed_at: datetime | None
    labels: tuple[str, ...]
    files: tuple[str, ...]
    comment_count: int
    from_git: bool  # then its author, its comments and when it was opened are not known
    failures: tuple[PostedFailure, ...]
    links: tuple[KnownLink, ...]
    workaround: Quote | None
    corrections: tuple[Correction, ...]
    text: tuple[ShownComment, ...] = ()  # the opening post, then people's comments
    released_in: str | None = None
    pinned_by: tuple[PinnedBy, ...] = ()


def stored_thread(workspace: Workspace, ref: Ref) -> Thread:
    if thread := workspace.store.get(ref):
        return thread
    raise NotFoundError(f"{ref} is not stored. Fetch it with `seenit sync {ref.repo}`, or import a dump that has it.")


def show(workspace: Workspace, ref: Ref) -> Known:
    store, graph, projects = workspace.store, LinkGraph(workspace.store), workspace.projects
    thread = _of_commit(workspace, ref) if ref.kind == "commit" else stored_thread(workspace, ref)
    ref = thread.ref
    merged = landed(store, thread.repo, thread.merge_commit, store.history.repo_names())
    comments = human_comments(thread)
    links = {link.ref: link for link in graph.links(ref, "withdrawn")}
    inherited = (link for link in graph.changes(ref, "guessed") if link.ref not in links)
    return Known(
        url=thread.url,
        ref=ref,
        kind=kind_of(thread),
        title=thread.title,
        author=thread.author,
        state=graph.states([ref], {ref: thread})[ref],
        role=pull_role(thread, projects) if thread.is_pull else None,
        created_at=thread.created_at,
        closed_at=thread.closed_at,
        labels=thread.labels,
        files=thread.files,
        comment_count=len(comments),
        from_git=thread.from_git,
        failures=_posted_failures(thread, projects),
        links=(*links.values(), *inherited),
        workaround=find_workaround(thread, projects),
        corrections=thread.corrections,
        released_in=merged.released_in() if merged else None,
        pinned_by=tuple(merged.pinned_by()) if merged else (),
        text=(
            ShownComment(thread.author, thread.created_at, thread.body),
            *(ShownComment(said.author, said.created_at, said.body) for said in comments),
        ),
    )


def _posted_failures(thread: Thread, projects: Projects) -> tuple[PostedFailure, ...]:
    """Each distinct failure, from the first post that shows it."""
    found: dict[Signature, PostedFailure] = {}
    for said in (None, *human_comments(thread)):
        author, body = (said or thread).author, (said or thread).body
        is_own, url = author == thread.author, thread.comment_url(said.id if said else None)
        who = "the reporter" if is_own else author or "someone"
        texts = [(body, "" if said else thread.title, f"from a comment by {who}" if said else "from the report itself")]
        texts += [(log, "", f"from a log that {who} attached") for at, log in thread.attachments.items() if at in body]
        for text, title, source in texts:
            for failure in read_text(text, title, projects).failures:
                posted = PostedFailure(**asdict(failure), source=source, source_url=url, is_reporters=is_own)
                found.setdefault(failure.signature, posted)
    return tuple(found.values())


def _of_commit(workspace: Workspace, ref: Ref) -> Thread:
    """Its pull request, or else the commit itself."""
    repo = workspace.projects.canonical(ref.repo)
    change = workspace.store.history.find(repo, ref.id)
    commit = Ref(repo, change.sha if change else ref.id, "commit")
    if pull := workspace.store.heads([commit]).get(commit):
        return stored_thread(workspace, pull.ref)
    if change:
        return change.as_thread(repo)
    raise NotFoundError(f"{ref} is not stored. `seenit import PATH` reads a clone's default branch.")
