"""Claims in Markdown, with their evidence from the Triage. Nothing is decided here."""

from bot.claims.model import Claim, Claims, Standing
from bot.render.markdown import code, link, sentence
from bot.triage.model import Fix, Similar, Triage
from index.links.model import CHANGES
from index.logs.parts import Part
from index.projects.catalog import Projects
from index.threads.refs import Ref, shortened

FOOTER = "<sub>Automated. Wrong? Reply `/seenit wrong`.</sub>"
_STATES = {
    "merged": "merged",
    "open": "still open",
    "draft": "a draft, not merged",
    "closed": "closed without merging",
    "reverted": "merged, then reverted",
    "unknown": "",
}
_FIX_LABELS: dict[Standing, str] = {"fact": "Fix", "unlanded": "Named as the fix", "proposed": "Proposed fix"}
_LABELS = {"fix": "Possible fix", "workaround": "Workaround", "culprit": "Suspected cause", "bump": "Update"}
_INFERRED_LABELS = {"workaround": "Possible workaround", "bump": "Related update"}
_REQUESTS: dict[Part, str] = {
    "reproducer": "**A reproducer:** an input that crashes. If the compiler saved files for a bug report, zip those.",
    "command": "**The command** that you ran, with all its options.",
    "version": "**The version** or commit that you ran.",
    "log": "**The log, as text,** with its stack trace if it has one, so that it can be searched.",
}


def render_comment(claims: Claims, result: Triage, projects: Projects) -> str:
    return f"{render_claims(claims, result, projects)}\n\n{FOOTER}"


def render_claims(claims: Claims, result: Triage, projects: Projects) -> str:
    issues, fixes = {issue.ref: issue for issue in result.similar}, {fix.ref: fix for fix in result.fixes}
    cited = claims.about("same", "related")
    changes = claims.about(*CHANGES)
    sections = [
        *(_issue_paragraph(claim, issues[claim.ref], projects) for claim in cited),
        "\n".join(change_line(claim, fixes[claim.ref], projects, say_whose=len(cited) != 1) for claim in changes),
    ]
    if claims.about("remedy") and (remedy := result.workaround):
        setting = f", with {code(remedy.setting)}" * bool(remedy.setting)
        sections.append(f"Someone there says {link('what got them past it', remedy.url)}{setting}.")
    if claims.lacks:
        sections += [
            "Thanks for the report. To help the maintainers work on this crash, please add:",
            "\n".join(f"- {_REQUESTS[part]}" for part in claims.lacks),
            "Paste or attach it, in an edit or a comment. This request then goes away.",
        ]
    if claims.owner:
        sections.insert(0 if result.owner.not_upstream else len(sections), _owner_paragraph(result, projects))
    return "\n\n".join(filter(None, sections))


def short_name(ref: Ref, projects: Projects) -> str:
    project = projects.get(ref.repo)
    return str(shortened(Ref(project.short_name if project else ref.repo, ref.id, ref.kind)))


def cite(ref: Ref, url: str, projects: Projects) -> str:
    return link(short_name(ref, projects), url)


def change_line(claim: Claim, fix: Fix, projects: Projects, *, say_whose: bool = True) -> str:
    labels = _INFERRED_LABELS if claim.standing == "inferred" else {}
    label = (claim.role == "fix" and _FIX_LABELS.get(claim.standing)) or labels.get(claim.role) or _LABELS[claim.role]
    whose = f"for {cite(claim.via, fix.via or '', projects)}" if claim.via and say_whose else ""
    change = ", ".join(filter(None, [cite(fix.ref, fix.url, projects), _STATES[fix.state], whose]))
    basis = {
        "inferred": f"Inferred: {sentence(fix.evidence)}.",
        "claimed": f"{link('Someone says so', claim.source_url)}; it is not confirmed.",
        "possible": f"{link('Mentioned here', claim.source_url)}.",
    }.get(claim.standing)
    sentences = [f"- **{label}:** {change}.", basis, _build_sentence(claim, fix), _pin_sentences(fix)]
    return " ".join(filter(None, sentences))


def _issue_paragraph(claim: Claim, issue: Similar, projects: Projects) -> str:
    opening = "Likely the same bug as" if claim.role == "same" else "Possibly related to"
    state = "closed, fixed" if claim.is_fixed and issue.state == "closed" else issue.state
    parts = [f"**{opening} {cite(issue.ref, issue.url, projects)}** ({state}).", _capitalized("; ".join(issue.matches))]
    if issue.differs:
        parts.append(_capitalized("but " + "; ".join(issue.differs)))
    if original := issue.original:
        parts.append(f"That report was traced to {cite(original.ref, original.url, projects)}.")
    return " ".join(parts)


def _owner_paragraph(result: Triage, projects: Projects) -> str:
    owner = result.owner
    evidence = _capitalized(owner.evidence)
    settle = sentence(owner.would_settle)
    if owner.not_upstream:
        where = (
            f"Its maintainers can help best, at {link(sentence(owner.name), owner.tracker_url)}."
            if owner.tracker_url
            else ""
        )
        unless = f"If you think the fault is upstream, please add {settle}." if settle else ""
        return " ".join(
            filter(None, ["Thanks for the report. **This is not upstream code.**", evidence, where, unless])
        )
    parts = []
    if owner.repo and owner.evidence:
        name = link(sentence(owner.name), owner.tracker_url) if owner.elsewhere else sentence(owner.name)
        upstream = "upstream " * (owner.repo in projects.upstreams_of(result.repo))
        component = f"The component seems to be {code(owner.components[0])}." if owner.component_is_sure else ""
        team = f"Its code owners are {code(owner.team)}." if owner.team else ""
        parts = [f"**Owner:** {upstream}{name}.", evidence, component, team]
    elif not owner.repo and (settle or evidence):
        parts = ["**Owner:** not clear from the log.", evidence, f"To settle it, add {settle}." if settle else ""]
    return " ".join(filter(None, parts))


def _build_sentence(claim: Claim, fix: Fix) -> str:
    """Where the fix stands against the reporter's version. One that is only inferred is not called the fix."""
    if claim.role != "fix" or claim.standing not in ("fact", "inferred"):
        return ""
    shipped, subject = ("Fixed in", "the fix") if claim.standing == "fact" else ("Released in", "this change")
    build = code(fix.later_than_build)
    if fix.released_in:
        return f"{shipped} {code(fix.released_in)}{f'; you run {build}' if build else ''}."
    return f"You run {build}; {subject} came after it." if build else ""


def _pin_sentences(fix: Fix) -> str:
    pin = fix.pin
    if pin is None:
        return ""
    where = f"{sentence(pin.project)}'s {sentence(pin.upstream)} pin"
    commit = f" ({code(pin.commit[:7])})" if pin.commit else ""
    note = f" ({sentence(pin.note)})" if pin.note else ""
    parts = []
    if fix.in_pin:
        since = f", since {link('this update', pin.bump_url)}" if pin.bump_url else ""
        parts.append(f"It is in {where}{commit}{since}{note}.")
    elif fix.in_pin is False:
        parts.append(f"It is **not in {where}**{commit}{note or ' yet, so it needs a bump'}.")
    elif note:
        parts.append(f"Whether it is in {where} is not known{note}.")
    if pin.in_build is not None and pin.built_commit:
        parts.append(
            f"Your build ({code(pin.built_commit[:7])}) {'has it' if pin.in_build else '**does not have it**'}."
        )
    return " ".join(parts)


def _capitalized(clause: str) -> str:
    """A name such as onnx-mlir keeps its spelling."""
    is_name = "-" in clause.partition(" ")[0]
    return f"{sentence(clause if is_name else clause[:1].upper() + clause[1:])}." if clause else ""
