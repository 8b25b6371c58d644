from msgspec.structs import replace

from bot.actions.decide import consider, leave_alone
from bot.actions.log import ActionLog
from bot.actions.model import Key
from bot.commands.answer import answer, learn
from bot.commands.model import Request
from bot.events.payloads import has_log, is_recent, keep, reading_payload, thread_in
from bot.workspace import Workspace
from index.threads.authors import human_comments
from index.threads.github_json import Json, read_comment


def handle(workspace: Workspace, payload: Json) -> None:
    seen, action = thread_in(workspace, payload, "issue"), payload.get("action")
    with reading_payload():
        said = read_comment(payload["comment"])
    change = replace(seen, deleted_comments=(said.id,)) if action == "deleted" else replace(seen, comments=(said,))
    if not (thread := keep(workspace, change)):
        return
    # What is stored may be a later edit, or nothing if the comment has been deleted since.
    if comment := next((each for each in thread.comments if each.id == said.id), None):
        if action == "created" or is_recent(comment.created_at):
            answer(workspace, thread, comment, again=action == "edited")
        else:
            learn(Request(workspace, thread, comment))
        is_reporters = comment.author == thread.author
        if (is_reporters or workspace.config_of(thread.repo).ask) and comment in human_comments(thread):
            consider(workspace, thread.ref, is_news=is_reporters and has_log(workspace, comment.body))
        return
    own = ActionLog(workspace.store).get(Key(thread.ref))
    if own and own.comment_id == said.id and not own.must_erase:
        leave_alone(workspace, thread.ref, "Someone deleted the comment.", is_deleted=True)
    consider(workspace, thread.ref)
