"""Who should fix a report, and why."""

from msgspec import Struct


class Owner(Struct, frozen=True, kw_only=True):
    repo: str | None  # None: unknown, the reporter's own code, or a vendor whose tracker is not on GitHub
    elsewhere: bool  # not the tracker that it was filed in
    components: tuple[str, ...] = ()  # best first: the owner's labels, or else a folder or a pass
    component_is_sure: bool = False  # the first is sure enough to print in a comment
    are_labels: bool = False
    label_is_sure: bool = False  # the first is sure enough to put on the issue
    team: str = ""  # `org/team` by CODEOWNERS, without the `@`
    name: str = ""
    tracker_url: str = ""
    not_upstream: bool = False  # downstream, vendor or own code, filed in an upstream tracker
    failed_in: str | None = None  # owner/repo
    path: str = ""  # that fails or prints the error, within the owner's repo (`failed_in`'s if there is none)
    printed_in: str = ""  # the owner's file or folder whose source holds the message or the pass
    evidence: str = ""  # one clause of Markdown; report text stands only in code spans
    also_named: str | None = None  # another repo that the evidence names
    is_vendors_build: bool = False  # filed upstream, where only a stock build can show whose bug it is
    by_maintainer: bool = False
    would_settle: str = ""  # what would decide it, or would overturn "not upstream"
