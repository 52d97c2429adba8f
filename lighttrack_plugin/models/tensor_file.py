"""Safetensors files that say what they are and which version of it."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save


def replace_file(path: Path, content: bytes) -> None:
    """A failed write leaves the earlier file whole."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, kind: str, version: int, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    metadata = {"format": kind, "version": str(version), "facts": json.dumps(facts)}
    replace_file(path, save({name: np.array(array, order="C") for name, array in arrays.items()}, metadata))


def read(path: Path, kind: str, version: int, *, arrays: bool = True) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not path.is_file():
        raise FileNotFoundError(f"there is no {kind} file at {path}")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != kind:
                raise ValueError(f"{path} is not a {kind} file")
            if metadata.get("version") not in [str(known + 1) for known in range(version)]:
                raise ValueError(
                    f"{path} has format version {metadata.get('version')}, and this release reads up to {version}; "
                    "upgrade LightTrack"
                )
            return json.loads(metadata["facts"]), {name: file.get_tensor(name) for name in arrays * file.keys()}
    except SafetensorError as error:
        raise ValueError(f"{path} is cut short or is not a {kind} file: {error}") from None
