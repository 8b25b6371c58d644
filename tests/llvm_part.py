"""The part of the LLVM set that the tests ask about. Embedding all of it would be a fifth of the suite's time."""

import json

from bot.triage.report import read_report
from index.threads.github_json import read_thread, ref_of
from index.threads.json_stream import read_records


def originals(shared):
    """Of each duplicate. A sixth of the distinct issues are listed too, with none."""
    truth = json.loads((shared / "data/llvm/truth.json").read_text())
    groups = {url: set(map(ref_of, group)) for group in truth["groups"] for url in group}
    distinct = {ref_of(url): set() for url in truth["distinct"][::6]}
    return distinct | {ref_of(url): groups[url] for url in truth["queries"]}


def second_logs(shared):
    records = read_records(shared / "data/llvm/retraces.jsonl")
    return [(read_report(record), set(map(ref_of, record["expect"]))) for _, record in records]


def threads(shared):
    """The questions and their answers, among every fifth of the other threads."""
    asked = originals(shared)
    needed = set(asked).union(*asked.values(), *(bugs for _, bugs in second_logs(shared)))
    for at, (_, record) in enumerate(read_records(shared / "data/llvm/threads.jsonl.gz")):
        if at % 5 == 0 or ref_of(record["url"]) in needed:
            yield read_thread(record)
