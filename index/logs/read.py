"""The one entry point: a report's text in, a `Reading` out."""

from index.logs import context
from index.logs.builds import read_build
from index.logs.cases import Surroundings
from index.logs.episodes import Episode, EpisodeReader
from index.logs.failures import build_failures
from index.logs.lines import split_lines
from index.logs.model import Reading
from index.logs.prose import sort_text
from index.logs.stated import describes_crash, last_resort, stated_bump, stated_failure, stated_versions
from index.logs.trigger import read_steps
from index.projects.catalog import Projects, load_projects


def read_text(text: str, title: str = "", projects: Projects | None = None) -> Reading:
    """Reads a body or a comment. `projects` says whose each frame is, and never changes a signature."""
    lines = split_lines(text)
    reader = EpisodeReader(lines)
    episodes = reader.read()
    if title:
        episodes += _only_in_title(title, episodes)
    prose, code = sort_text(lines, reader.skipped)
    target = context.target_of(text)
    surroundings = Surroundings(title, lines, target)
    if not episodes and (
        headline := stated_failure(title, lines, surroundings) or last_resort(lines, reader.first_wrapper)
    ):
        episodes = [Episode(headline)]
    steps, places = read_steps(lines) if episodes else ((), ())
    projects = projects or load_projects()
    return Reading(
        failures=build_failures(episodes, surroundings, projects) if episodes else (),
        prose=prose,
        code=code,
        platform=context.platform_of(text) if episodes else "",
        target=target,
        build=read_build(text, projects),
        since=stated_versions(title, lines),
        after_bump_of=stated_bump(title, lines, projects),
        describes_crash=describes_crash(title, lines),
        steps=steps,
        places=places,
        attachments=context.attachments_of(text),
        skipped=tuple(f"{reason}: {count} line{'s' * (count > 1)}" for reason, count in reader.skipped.items()),
        clues=context.clues_of(text, lines, projects) if episodes or code else (),
    )


def only_logs(text: str) -> str:
    """The lines that belong to a failure, as if someone had pasted nothing else."""
    lines = split_lines(text)
    EpisodeReader(lines).read()
    return "\n".join(line.text for line in lines if line.role == "log")


def _only_in_title(title: str, in_body: list[Episode]) -> list[Episode]:
    """A title shortens and rewords, so it counts only for a kind of failure that the body lacks."""
    kinds = {episode.headline.kind for episode in in_body}
    return [episode for episode in EpisodeReader(split_lines(title)).read() if episode.headline.kind not in kinds]
