"""What other bots do: one measure of likeness on the raw title and body. Each gives queries by documents."""

import json
from datetime import datetime, timedelta

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.recipe import load_model, raw_text
from benchmarks.tracker_sets import SECOND_LOGS, records
from index.ranking.scoring import Judged, scores_of


def tf_idf(queries, documents):
    vectorizer = TfidfVectorizer(sublinear_tf=True).fit(documents)
    return (vectorizer.transform(queries) @ vectorizer.transform(documents).T).toarray()


def bm25(queries, documents, k1=1.2, b=0.75):
    vectorizer = CountVectorizer(dtype=np.float64)
    counts = vectorizer.fit_transform(documents).tocoo()
    lengths, holders = np.asarray(counts.sum(axis=1)).ravel(), np.bincount(counts.col)
    rarity = np.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
    counts.data *= (
        rarity[counts.col] * (k1 + 1) / (counts.data + k1 * (1 - b + b * lengths[counts.row] / lengths.mean()))
    )
    return (vectorizer.transform(queries).sign() @ counts.T).toarray()


def usual(queries, documents):
    model = load_model()
    return model.encode(queries, normalize_embeddings=True) @ model.encode(documents, normalize_embeddings=True).T


WORD_PEERS = {"TF-IDF": tf_idf, "BM25": bm25}


def peer_scores(data, recipe):
    yield from (_replayed(data / name, recipe) for name in ("rust", "llvm"))
    issues = [thread for thread in records(data / "llvm/threads.jsonl.gz") if "/issues/" in thread["url"]]
    yield from (_scores(recipe, records(data / "llvm" / file), issues, lambda *_: True) for file in SECOND_LOGS)
    pulls, week = records(data / "rust-fixes/threads.jsonl.gz"), timedelta(days=7)
    yield _scores(
        recipe, records(data / "rust-fixes/reports.jsonl"), pulls, lambda report, at: at >= _filed(report) - week
    )


def _replayed(folder, recipe):
    truth = json.loads((folder / "truth.json").read_text())
    issues = {thread["url"]: thread for thread in records(folder / "threads.jsonl.gz") if "/issues/" in thread["url"]}
    groups = {url: group for group in truth["groups"] for url in group}
    reports = [issues[url] | {"expect": groups[url]} for url in truth["queries"]]
    reports += [issues[url] | {"expect": []} for url in truth["distinct"]]
    return _scores(recipe, reports, list(issues.values()), lambda report, at: at < _filed(report))


def _scores(recipe, reports, threads, may_offer):
    dates, answers = np.array(list(map(_filed, threads))), []
    for report, likeness in zip(
        reports, recipe(list(map(raw_text, reports)), list(map(raw_text, threads))), strict=True
    ):
        likeness = np.where(may_offer(report, dates), likeness, -1)
        best = np.argsort(-likeness)[:10]
        rank = next((rank for rank, at in enumerate(best, 1) if threads[at]["url"] in report["expect"]), None)
        answers.append(Judged(bool(report["expect"]), rank, float(likeness[best[0]]), likely=False))
    return scores_of(answers)


def _filed(record):
    return datetime.fromisoformat(record["createdAt"])
