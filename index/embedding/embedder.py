"""Text to vectors, with the exported model on ONNX Runtime."""

import hashlib
import logging
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from index.batches import batches
from index.errors import SeenitError

CPU_GRAPH, GPU_GRAPH, TOKENIZER, DESCRIPTION = "int8.onnx", "float.onnx", "tokenizer.json", "model.json"
MAX_TOKENS = 160
_EXPORT_VERSION = 1
_GPU_PROVIDER = "CUDAExecutionProvider"
_GPU_BATCH = 64
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_MOST_THREADS_A_TEXT = 4
_FEW_TEXTS = 2  # the views of one report
_SPIN_MICROSECONDS = 200

Vectors = NDArray[np.float32]
_log = logging.getLogger(__name__)


class Description(msgspec.Struct, frozen=True):
    centre: tuple[float, ...]  # the mean vector of unrelated reports
    unrelated_cosine: float  # between those; it differs widely between models

    @property
    def dimensions(self) -> int:
        return len(self.centre)


@cache
def has_gpu() -> bool:
    import onnxruntime

    return _GPU_PROVIDER in onnxruntime.get_available_providers()


class Embedder:
    def __init__(self, model: str, cache_folder: Path | None = None) -> None:
        self._model = model
        self.key = _model_key(model)  # vectors are stored under it, so those of two models never mix
        self._folder = (cache_folder or user_cache_path("seenit")) / "models" / self.key
        self._pool = ThreadPoolExecutor(CORES)
        self.has_cores_to_spare = True  # not while other reports are worked on beside this one

    @cached_property
    def description(self) -> Description:
        return msgspec.json.decode(self._exported(DESCRIPTION).read_bytes(), type=Description)

    def start(self, texts: Sequence[str]) -> "Embedding":
        """Begin to compute a unit vector for each text, and leave the caller's thread free meanwhile."""
        # Cores that share a text spend time waiting for each other, so many texts get one core each.
        is_alone = self.has_cores_to_spare and len(texts) <= _FEW_TEXTS
        session = self._shared_cores if is_alone or has_gpu() else self._one_core
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        # A CPU is fastest on unpadded texts, and a text's vector then never depends on its neighbours.
        longest_first = sorted(range(len(tokens)), key=lambda at: -len(tokens[at]))
        groups = list(batches(longest_first, _GPU_BATCH if has_gpu() else 1))
        jobs = [self._pool.submit(_infer, session, [tokens[at] for at in group]) for group in groups]
        return Embedding(groups, jobs, (len(texts), self.description.dimensions))

    def preload(self) -> None:
        """Load the model on another core, while this one imports the rest."""
        _ = self._shared_cores

    @cached_property
    def _shared_cores(self) -> Future[Any]:
        return self._session(min(CORES, _MOST_THREADS_A_TEXT))

    @cached_property
    def _one_core(self) -> Future[Any]:
        return self._session(1)

    def _session(self, threads: int) -> Future[Any]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # A helper that slept between the graph's small steps would wake too late to help. One that spun on is a waste.
        options.add_session_config_entry("session.intra_op.allow_spinning", "1")
        options.add_session_config_entry("session.intra_op.spin_duration_us", str(_SPIN_MICROSECONDS))
        options.log_severity_level = 3
        graph = self._exported(GPU_GRAPH if has_gpu() else CPU_GRAPH)
        providers = [_GPU_PROVIDER] * has_gpu() + ["CPUExecutionProvider"]
        return self._pool.submit(onnxruntime.InferenceSession, graph, options, providers)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._exported(TOKENIZER)))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    def _exported(self, name: str) -> Path:
        path = self._folder / name
        if not path.exists():
            from filelock import FileLock

            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self._folder}.lock"):
                if not path.exists():
                    self._export()
        return path

    def _export(self) -> None:
        """In a process of its own, so that PyTorch's memory is given back."""
        _log.warning("Preparing the model %s. This happens once and takes about a minute.", self._model)
        with TemporaryDirectory(dir=self._folder.parent) as scratch:
            command = [sys.executable, "-P", "-m", "index.embedding.conversion", self._model, scratch]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                errors = [line for line in done.stderr.splitlines() if re.match(r"[\w.]+(Error|Exception):", line)]
                cause = errors[-1] if errors else f"exit status {done.returncode}"
                raise SeenitError(
                    f"Could not prepare the model {self._model}: {cause}\nCheck its name and your network."
                )
            for path in sorted(Path(scratch).iterdir(), reverse=True):  # a graph's weights before the graph
                path.replace(self._folder / path.name)


class Embedding:
    """Vectors that are being computed."""

    def __init__(self, groups: list[list[int]], jobs: list[Future[Vectors]], shape: tuple[int, int]) -> None:
        self._work = list(zip(groups, jobs, strict=True))
        self._shape = shape

    def result(self) -> Vectors:
        vectors = np.empty(self._shape, np.float32)
        for positions, job in self._work:
            vectors[positions] = job.result()
        return vectors


shared_embedder = cache(Embedder)


def _model_key(model: str) -> str:
    """A folder's key follows its files, as someone may train the model in it further."""
    folder = Path(model)
    files = sorted((path.name, path.stat().st_mtime_ns) for path in folder.iterdir()) if folder.is_dir() else []
    digest = hashlib.sha256(repr((model, files, _EXPORT_VERSION, MAX_TOKENS)).encode()).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9.]+', '-', folder.name)}-{digest}"


def _infer(session: Future[Any], batch: list[list[int]]) -> Vectors:
    ids, mask = np.zeros((2, len(batch), len(batch[0])), np.int64)
    for row, tokens in enumerate(batch):
        ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
    vectors: Vectors = session.result().run(None, {"input_ids": ids, "attention_mask": mask})[0]
    return vectors
