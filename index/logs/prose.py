"""Sorts the lines that are not part of a failure into what the person wrote, their reproducer, and noise."""

from collections import Counter

from index.logs.lines import Line
from index.logs.rulebook import any_reason, reasons, regex

MAX_CHARACTERS = 20_000  # of prose, and of code
MAX_BLOCK_LINES = 80  # a longer block is a dump rather than a reproducer
MAX_CODE_LINE = 400

_PROMPT = r"(?:\[\d+\] ?)?(?:[\w.@:~/()-]{0,80} ?[$%>λ❯➜]) +(?=[\w./~])"  # noqa: RUF001
_CODE = (
    r"[%@!][\w.]+ = |\^bb\d|(?:define|declare) .*@|ret |br (?:i1|label)|store \w|call \w"  # IR
    r"|[\w.]+: +; preds|func\.func"
    r"|#\s?(?:include|define|pragma|if|endif|\[|!\[)|//|/\*|[{}]|(?:pub )?fn \w+[(<]|template ?<"  # C and Rust
    r"|diff --git|@@ |\+\+\+ |`[^`]{40,}`$"  # a patch, or a line that is one long code span
    r"|(?:\[\w+\]:? )?[\w./+-]+ (?:\S+ )?--?[A-Za-z]\S* .*-"  # a command
)
_TABLE_ROW = r"[\w.]+ +, +\w+(?: *, *\w+)*$"
_SOURCE_ECHO = r"\d* *\| |\S+\.\w+:\d+ |<[\w ]+>:\d+|!\d+ = |==\d+==|0x[0-9a-f]{6}"
_MARKUP = (
    r"!\[[^\[\]]*+\]\([^()]*+\)|(?<=\])\([^()\s]*+\)|https?://\S+|~~[^~]++~~|(?<!\S)~[^\s~\d][^~`]*+(?<=\S)~(?!\w)"
    r"|\[[^\[\]\s]++\](?=\(https://github\.com/(?:user-attachments|[^()\s]{1,100}/files)/)"  # an attachment's name
    r"|rustc \d[\w.-]{1,30} \(\w{7,12} [\d :+-]{10,30}\)|^- \[[ xX]\] "
    r"|</?(?:details|summary|img|br|pre|code|p|b|i|a|sub|em|strong)\b[^<>]*+>|(?<![\w`])@[\w/-]+|\*\*|^#+ "
)


def sort_text(lines: list[Line], skipped: Counter[str]) -> tuple[str, str]:
    """Prose and code. Counts what is left out in `skipped`."""
    prose: list[str] = []
    code: list[str] = []
    in_output = in_comment = False
    block_lines = size = 0
    for line in lines:
        text = line.text
        if line.role == "fence" or not text:
            in_output = False
            block_lines = block_lines if line.fenced and line.role != "fence" else 0
        elif line.role != "text":
            in_output = True
        elif not line.fenced and (in_comment or text.startswith("<!--")):
            in_comment, line.role = "-->" not in text, "hidden"
        elif size > 4 * MAX_CHARACTERS:
            skipped["past the length limit"] += 1
        elif line.quoted:
            skipped["quotation"] += 1
        elif (reason := _reason(text, "output")) and not _only_starts_like_output(line, reason):
            skipped[reason] += 1
            in_output = True
        elif reason := _filler(line):
            skipped[reason] += 1
        elif prompt := regex(_PROMPT).match(text):
            in_output, block_lines = False, 0
            code.append(text[prompt.end() :][:MAX_CODE_LINE])
        elif in_output and (line.fenced or not is_sentence(text)):
            skipped["other output"] += 1
        elif line.fenced or _is_code(line):
            block_lines += 1
            if block_lines > MAX_BLOCK_LINES:
                skipped["long listing"] += 1
            else:
                code.append(text[:MAX_CODE_LINE])
                size += len(code[-1])
        elif words := _without_markup(text):
            prose.append(words)
            size += len(words)
    return "\n".join(prose)[:MAX_CHARACTERS], "\n".join(code or _echoed_source(lines))[:MAX_CHARACTERS]


def _echoed_source(lines: list[Line]) -> list[str]:
    """A bare log has no reproducer, but its diagnostics quote lines of one."""
    echoes = (regex(r"\d+ \| +(.+)").match(line.text) for line in lines if " | " in line.text[:12] and not line.quoted)
    return list(dict.fromkeys(echo[1][:MAX_CODE_LINE] for echo in echoes if echo))[:MAX_BLOCK_LINES]


def _reason(text: str, table: str) -> str | None:
    if text not in any_reason("noise", table):
        return None
    return next(reason for reason, patterns in reasons("noise", table).items() if text in patterns)


def _only_starts_like_output(line: Line, reason: str) -> bool:
    starts_with_words = regex(r"\S+(?: \d\S*)?(?: [a-z']+){3}").match(line.text) and ":" not in line.text.split()[0]
    return not line.fenced and reason != "crash banner" and bool(starts_with_words) and is_sentence(line.text)


def _filler(line: Line) -> str | None:
    text = line.text
    if not text.strip("-=*_~^|: "):
        return "rule or marker"
    if "," in text and regex(_TABLE_ROW).match(text):
        return "op table"
    if regex(_SOURCE_ECHO).match(text) and (line.fenced or not text.startswith("|")):
        return "other output"
    return _reason(text, "filler")


def is_sentence(text: str) -> bool:
    """Mostly plain words."""
    words = text.split()
    return sum(word.strip(".,:?!()").replace("'", "").isalpha() for word in words) >= max(3, 0.6 * len(words))


def _is_code(line: Line) -> bool:
    text = line.text
    if text.endswith((";", "{", "}")) or regex(_CODE).match(text):
        return not (is_sentence(text) and len(text.split()) > 8)
    return line.indented and not text.startswith(("- ", "* ")) and not is_sentence(text)


def _without_markup(text: str) -> str:
    words = " ".join(regex(_MARKUP).sub("", text).split())
    label = words.lower().strip(":_ ")
    return "" if label in reasons("noise", "labels")["names"] or not any(map(str.isalnum, words)) else words
