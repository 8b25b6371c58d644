"""Walks the lines once, and gives each failure the stack trace and crash dump that belong to it."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from index.logs.frames import MAX_PATH, RawFrame, parse_frame
from index.logs.headlines import Headline, read_headline
from index.logs.lines import Line
from index.logs.model import CRASH_KINDS, RUNTIME_KINDS
from index.logs.names import base_name
from index.logs.operations import Operation, read_operation
from index.logs.rulebook import formats, globs, regex

MAX_FRAMES = 256  # of one trace; the innermost are kept
MAX_OF_A_KIND = 20  # the first half and the last half are kept
MAX_FRAME_LINES = 6
MAX_ECHO_DISTANCE = 2  # lines from an error to the line of input that it repeats
MAX_DUMP_ENTRIES = 12
MAX_GAP = 12  # other lines between two frames of one trace

_DUMP_ENTRY = (
    r"(?:\d+\.\s+)?(?:Program arguments: (?P<command>.*)|Running pass ['\"](?P<pass>[^'\"]+))"
    r"|\d+\.(?:\t|\s+(?:<eof>|\S+:\d+:\d+|Code generation|Optimizer|Per-\w+ optimiz|While \w+ing))"
)
_OTHER_TRACE = ("freed by thread", "allocated by thread", "created by T", "was created by", "Previous write")


class Episode(Struct):
    headline: Headline
    frames: list[RawFrame] = []
    command: str = ""
    pass_name: str = ""
    source: Operation | None = None  # the op on the line of input that the error points at
    current: Operation | None = None  # what that op had become
    lacks_symbolizer: bool = False
    native_call: str = ""  # the function of IREE's runtime that returned a status
    doing: list[str] = []  # the dump's other entries
    line: int | None = None  # where it starts


class EpisodeReader:
    def __init__(self, lines: list[Line], *, keeps_all: bool = False) -> None:
        self._keeps_all, self._at = keeps_all, 0
        self.skipped: Counter[str] = Counter()
        self.first_wrapper = ""
        self._lines = lines
        self._kept: dict[str, list[Episode]] = {}
        self._crash: Episode | None = None  # the one that a dump or trace would belong to
        self._latest: Episode | None = None
        self._latest_line = 0
        self._trace: list[RawFrame] | None = None
        self._traceback: list[RawFrame] = []
        self._last_frame = (0, -1)  # its line, and its number

    def read(self) -> list[Episode]:
        is_frame = regex(r"#\d+ +0x[0-9a-f]+ ").match
        whole = "\n".join(line.text for line in self._lines if not is_frame(line.text))
        possible = [candidate for candidate in formats() if candidate.cue in whole]
        for at, line in enumerate(self._lines):
            if line.role in ("fence", "log") or not line.text:
                continue
            self._at = at
            if frame := parse_frame(self._unwrapped(at)):
                line.role = "log"
                self._add_frame(frame, at)
            elif line.text[0] in "0123456789PR" and self._read_dump_entry(line.text):
                line.role = "log"
            else:
                is_explanation = line.role == "message"
                if headline := read_headline(self._lines, at, possible):
                    self._add_headline(headline, line.text, is_explanation)
                    self._latest_line = at
                self._read_note(line.text, at)
        return [episode for episodes in self._kept.values() for episode in episodes]

    def _unwrapped(self, at: int) -> str:
        """gdb and rustc put a frame's location, and gdb its arguments, on later lines."""
        text = self._lines[at].text
        if text[0] not in "#0123456789" or not regex(r"#\d+ |\d+: ").match(text):
            return text
        for end, line in enumerate(self._lines[at + 1 : at + MAX_FRAME_LINES], at + 2):
            if not line.text or line.role != "text" or regex(r"#?\d+[: ]").match(line.text):
                break
            if regex(r"(?:at \S+:\d+|from \S*/\S+)$").search(line.text[-MAX_PATH:]):
                for taken in self._lines[at + 1 : end]:
                    taken.role, text = "log", f"{text} {taken.text}"
                break
        return text

    def _add_headline(self, headline: Headline, text: str, is_explanation: bool) -> None:
        opens_another = text.startswith("Stack dump:") and not self._awaits_trace()
        if headline.kind == "signal" and not headline.message and not opens_another:
            self._crash = self._crash or self._keep(Episode(headline))
            self._crash.lacks_symbolizer |= "without symbol names" in text
        elif headline.kind in RUNTIME_KINDS and is_explanation and self._latest:
            self._latest.headline = replace(headline, path=self._latest.headline.path)
        elif _is_wrapper(headline, text):
            self.skipped["generic wrapper message"] += 1
            self.first_wrapper = self.first_wrapper or headline.message
            self._traceback = []
            if text in globs("messages", "crash_wrappers"):
                self._crash = self._crash or self._keep(Episode(Headline(kind="signal", tool=headline.tool)))
        elif headline.kind in CRASH_KINDS or headline.kind in ("memory", "hang"):  # a trace may follow
            self._trace = None
            if self._crash and not self._crash.frames and _is_bare(self._crash):
                headline.tool = headline.tool or self._crash.headline.tool
                episode = replace(self._crash, headline=headline, frames=[])
                self._kept["signal"].pop()  # the open crash is the latest of its kind
            else:
                episode = Episode(headline)
            self._crash = self._latest = self._keep(episode)
        else:
            self._latest = self._keep(Episode(headline))
            if headline.kind == "exception":
                self._latest.frames, self._traceback = self._traceback[: -MAX_FRAMES - 1 : -1], []
            elif call := regex(r"while invoking native function (\w+\.[\w.]{1,80})").search(text):
                self._latest.native_call = call[1]

    def _awaits_trace(self) -> bool:
        return self._crash is not None and not self._crash.frames

    def _open_crash(self) -> Episode:
        if self._crash is None or self._crash.frames:
            self._crash, self._trace = self._keep(Episode(Headline(kind="signal"))), None
        return self._crash

    def _add_frame(self, frame: RawFrame, at: int) -> None:
        if frame.is_python:
            self._traceback.append(frame)
            if at + 1 < len(self._lines) and not self._lines[at + 1].text.startswith("File "):
                self._lines[at + 1].role = "log" if self._lines[at + 1].indented else self._lines[at + 1].role
            return
        last_line, last_number = self._last_frame
        restarts = frame.number is not None and frame.number <= last_number and frame.number <= 1
        counts_on = frame.number is not None and frame.number > last_number >= 0
        if self._trace is None or restarts or (at - last_line > MAX_GAP and not counts_on):
            about_memory = at > 0 and any(cue in self._lines[at - 1].text for cue in _OTHER_TRACE)
            self._trace = [] if about_memory else self._open_crash().frames
        self._last_frame = (at, -1 if frame.number is None else frame.number)
        if len(self._trace) < MAX_FRAMES:
            self._trace.append(frame)
        else:
            self.skipped[f"frame beyond the first {MAX_FRAMES}"] += 1

    def _read_dump_entry(self, text: str) -> bool:
        entry = regex(_DUMP_ENTRY).match(text)
        if entry is None:
            return False
        if text.startswith("Running pass"):  # without a number, it is a pass manager's log and not a dump
            return " on " in text
        if entry["command"]:
            crash = self._open_crash()
            crash.command = crash.command or entry["command"]
            return True
        if entry["pass"]:
            self._open_crash().pass_name = entry["pass"]  # later entries are further in
        if self._crash and len(self._crash.doing) < MAX_DUMP_ENTRIES:
            self._crash.doing.append(text[:MAX_PATH])
        return True

    def _read_note(self, text: str, at: int) -> None:
        """MLIR shows the op and names the pass in the lines after the error."""
        episode = self._latest
        if episode is None:
            return
        if "see current operation:" in text:
            note = text.partition("operation:")[2] or "".join(line.text for line in self._lines[at + 1 : at + 2])
            episode.current = episode.current or read_operation(note.strip())
        elif at == self._latest_line and (note := text.partition("marked illegal: ")[2]):
            episode.current = read_operation(note)
        elif note := text.partition("Pipeline failed while executing [")[2]:
            passes = regex(r"`([^`]+)` on ").findall(note)
            episode.pass_name = passes[-1] if passes else ""
            self._lines[at].role = "log"
        elif "IR Dump After " in text and (failed := regex(r"IR Dump After (\S{1,200}) Failed").search(text)):
            episode.pass_name = episode.pass_name or failed[1]
        elif text[0] == "%" and at - self._latest_line <= MAX_ECHO_DISTANCE:
            episode.source = episode.source or read_operation(text)

    def _keep(self, episode: Episode) -> Episode:
        kept = self._kept.setdefault(episode.headline.kind, [])
        episode.line = self._at - episode.headline.lines_above if episode.line is None else episode.line
        if len(kept) == MAX_OF_A_KIND and not self._keeps_all:
            del kept[MAX_OF_A_KIND // 2]
            self.skipped[f"failure beyond {MAX_OF_A_KIND} of its kind"] += 1
        kept.append(episode)
        return episode


def _is_bare(episode: Episode) -> bool:
    return episode.headline.kind == "signal" and not episode.headline.message


def _is_wrapper(headline: Headline, text: str) -> bool:
    wrappers = globs("messages", "wrappers")
    if headline.kind in ("legalization", "verifier"):  # a wrapper may carry the real error on its own line
        text = headline.message
    relayed = headline.kind == "panic" and base_name(headline.path) in globs("messages", "relay_files")
    return text in wrappers or headline.message in wrappers or (relayed and headline.message.startswith("explicit "))
