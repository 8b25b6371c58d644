"""Run a comment's commands: check who asks, keep what they teach, and record one reply."""

from datetime import timedelta
from difflib import get_close_matches

from msgspec.structs import replace

from bot.actions.decide import consider, proposed
from bot.actions.log import ActionLog
from bot.actions.model import Action, Key, reply_slot
from bot.actions.modes import is_from_bot, mode_of
from bot.claims.model import Claim
from bot.claims.sources import with_sources
from bot.commands.help import COMMANDS, WHO
from bot.commands.model import Command, Request, UsageError
from bot.commands.parse import Call, calls_in
from bot.render.markdown import code
from bot.workspace import Workspace
from index.threads.model import Comment, Thread

MOST_PER_HOUR = 20
_OVER_LIMIT = f"That is over the limit of {MOST_PER_HOUR} commands an hour. Try again later."


def answer(workspace: Workspace, thread: Thread, comment: Comment, *, again: bool = False) -> None:
    """Safe to repeat: a comment gets one reply. `again` writes that reply anew."""
    log, key = ActionLog(workspace.store), Key(thread.ref, reply_slot(comment))
    request = Request(workspace, thread, comment)
    refusals, logged = learn(request), log.get(key)
    if not (calls := _calls(request)) or (logged and not again):
        return
    new = logged or Action(thread=key.thread, slot=key.slot, asked_by=comment.author)
    over_by = _asked_before(log, new, request) - MOST_PER_HOUR
    commands = {call: _command_for(call) for call in calls if call not in refusals}
    has_findings = over_by < 0 and any(command.has_findings for command in commands.values())
    is_reviewed = has_findings and mode_of(workspace, thread.repo) == "approve"
    is_draft = is_reviewed and not request.by_maintainer
    if is_draft and any(action.state == "rejected" and not action.is_label for action in log.on(thread.ref)):
        commands = {call: command for call, command in commands.items() if not command.has_findings}
        has_findings = is_reviewed = is_draft = False
    if over_by >= 0:
        refusals, commands = {}, {call: command for call, command in commands.items() if command.who == "maintainer"}
    replies = [
        refusals.get(call) or (_reply(request, commands[call], call) if call in commands else "") for call in calls
    ]
    # The limit is announced once, or announcing it would be a way round it.
    text = "\n\n".join(dict.fromkeys(filter(None, replies))) or (_OVER_LIMIT if over_by == 0 else None)
    request.note(Claim(thread.ref, "listed", source_url=thread.comment_url(comment.id)))
    claims = with_sources(request.claims, text or "", thread.ref, workspace.store)

    def change(action: Action) -> Action:
        action = proposed(action, text, claims, is_draft=is_draft)
        action = replace(action, has_findings=has_findings, label_sentence=request.label_sentence)
        return replace(action, decided_by=comment.author) if is_reviewed and not is_draft else action

    log.put(new, change)


def learn(request: Request) -> dict[Call, str]:
    """Make the thread's corrections those that this comment now gives. Returns why any command was refused."""
    workspace, said = request.workspace, request.comment
    known = [correction for correction in request.thread.corrections if correction.comment_id == said.id]
    taught, refusals = [], {}
    for call in _calls(request):
        try:
            command = _command_for(call)
            if command.who != "anyone" and not any(correction.kind == command.name for correction in known):
                _check_permission(request, command)
            if command.teach:
                taught.append(command.teach(request, call.words))
        except UsageError as error:
            refusals[call] = str(error)

    def corrected(thread: Thread) -> Thread:
        others = (correction for correction in thread.corrections if correction.comment_id != said.id)
        return replace(thread, corrections=tuple(sorted(dict.fromkeys((*others, *taught)), key=lambda each: each.at)))

    if set(taught) != set(known) and _is_heard(request):
        request.thread = workspace.store.change(request.thread.ref, corrected) or request.thread
        consider(workspace, request.thread.ref)
    return refusals


def _is_heard(request: Request) -> bool:
    workspace = request.workspace
    return not is_from_bot(workspace, request.comment) and mode_of(workspace, request.thread.repo) != "off"


def _calls(request: Request) -> list[Call]:
    calls = calls_in(request.comment.body)
    return calls if calls and _is_heard(request) else []


def _asked_before(log: ActionLog, reply: Action, request: Request) -> int:
    """In the hour before. A workflow run starts with an empty log, so the thread's own comments count too."""
    comments, comment = request.thread.comments, request.comment
    logged = sum(0 < reply.created_at - action.created_at < 3600 for action in log.asked_by(comment.author))
    hour_before = comment.created_at - timedelta(hours=1)
    here = (other for other in comments[: comments.index(comment)] if other.author == comment.author)
    return logged or sum(bool(calls_in(other.body)) for other in here if other.created_at > hour_before)


def _reply(request: Request, command: Command, call: Call) -> str:
    try:
        return command.reply(request, call.words)
    except UsageError as error:
        return str(error)


def _command_for(call: Call) -> Command:
    named = [command for command in COMMANDS if command.name == call.name]
    if named:
        return next((command for command in named if bool(command.argument) == bool(call.words)), named[0])
    names = {command.name: command for command in reversed(COMMANDS)}
    guess = "".join(f" Did you mean {names[name].usage}?" for name in get_close_matches(call.name[:40], names, n=1))
    raise UsageError(f"There is no command {code(call.name, 40)}.{guess} `/seenit help` lists them.")


def _check_permission(request: Request, command: Command) -> None:
    is_author = command.who == "author" and request.comment.author == request.thread.author != ""
    if is_author or request.by_maintainer:
        return
    if request.by_maintainer is None:
        raise UsageError("GitHub would not tell seenit who the maintainers are, so nothing was recorded.")
    raise UsageError(f"{command.usage} is for {WHO[command.who]} only.")
