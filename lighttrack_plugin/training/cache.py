"""The frame cache (FLTC): what training needs from the pixels, computed once and memory-mapped afterwards."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

Arrays = dict[str, np.ndarray]
_LAYOUT_VERSION = 1


def fingerprint(sources: Iterable[Path], *settings: object) -> str:
    """Changes when any file under `sources` or any setting does."""
    digest = hashlib.sha256(repr((_LAYOUT_VERSION, settings)).encode())
    for source in sources:
        source = source.resolve()
        for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if file.is_file():
                facts = file.stat()
                digest.update(repr((str(file), facts.st_size, facts.st_mtime_ns)).encode())
    return digest.hexdigest()[:24]


def cached(folder: Path, key: str, build: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under `key`, built first if they are missing. An interrupted build leaves no entry."""
    entry = folder / key
    if not entry.is_dir():
        arrays = build()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, key)
            draft.mkdir()
            for name, array in arrays.items():
                np.save(draft / name, array)
            draft.rename(entry)
    return {file.stem: np.asarray(np.load(file, mmap_mode="c")) for file in entry.glob("*.npy")}
