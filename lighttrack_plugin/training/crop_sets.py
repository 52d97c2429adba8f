"""Labelled crops for the encoder, from sequences and from re-identification folders."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from lighttrack_plugin.media.sequence import Sequence
from lighttrack_plugin.models.crops import cut_crops
from lighttrack_plugin.training.cache import Arrays, cached, fingerprint

CROPS_PER_SECOND = 6  # neighbouring frames teach nothing new
MIN_VISIBILITY = 0.3


@dataclass
class CropSet:
    crops: np.ndarray  # (N, H, W, 3) BGR
    ids: np.ndarray  # (N,) counted from 0
    key: str
    labels: np.ndarray | None = None  # (N, 9) rows of the sequence's labels, sorted by frame
    teacher: np.ndarray | None = None  # (N, D) a larger model's embeddings
    learn_ids: bool = True


def sequence_crops(sequence: Sequence, size: tuple[int, int], cache: Path) -> CropSet:
    def build() -> Arrays:
        labels = sequence.labels()
        step = max(1, round(sequence.frame_rate / CROPS_PER_SECOND))
        labels = labels[(labels[:, 6] > 0) & (labels[:, 8] > MIN_VISIBILITY) & (labels[:, 0] % step == 0)]
        crops = [cut_crops(frame, labels[labels[:, 0] == number, 2:6], size) for number, frame in sequence.frames()]
        return {"crops": np.concatenate(crops), "labels": labels}

    key = fingerprint([sequence.path], "crops", sequence.first, sequence.last, size)
    arrays = cached(cache, key, build)
    return CropSet(arrays["crops"], np.unique(arrays["labels"][:, 1], return_inverse=True)[1], key, arrays["labels"])


def folder_crops(folders: list[Path], size: tuple[int, int], cache: Path) -> CropSet:
    """Images named `<id>_<anything>`, as in Market-1501, where ids 0 and -1 mark junk."""

    def build() -> Arrays:
        files = [file for folder in folders for file in sorted(folder.iterdir())]
        files = [file for file in files if file.suffix.lower() in {".jpg", ".jpeg", ".png"}]
        files = [file for file in files if file.name.split("_")[0].strip("0") not in {"", "-1"}]
        if not files:
            raise ValueError(f"no images named <id>_<anything>.jpg in {', '.join(map(str, folders))}")
        crops = np.empty((len(files), *size, 3), np.uint8)
        for crop, file in zip(crops, files, strict=True):
            image = cv2.imread(str(file))
            if image is None:
                raise ValueError(f"{file} is not a readable image")
            crop[:] = cv2.resize(image, size[::-1])
        return {"crops": crops, "ids": np.unique([file.name.split("_")[0] for file in files], return_inverse=True)[1]}

    key = fingerprint(folders, "identities", size)
    arrays = cached(cache, key, build)
    return CropSet(arrays["crops"], arrays["ids"], key)


def teacher_embeddings(crop_set: CropSet, teacher: Path, cache: Path) -> np.ndarray:
    """Centred unit embeddings from an ONNX model that takes ImageNet-normalised RGB, (N, 3, H, W)."""

    def build() -> Arrays:
        from lighttrack_plugin.models.onnx_runtime import open_session

        session = open_session(teacher, threads=0)
        source = session.get_inputs()[0]
        height, width = source.shape[2:]
        mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)[..., None, None]
        parts = []
        for start in range(0, len(crop_set.crops), 8):
            crops = list(crop_set.crops[start : start + 8])
            pixels = cv2.dnn.blobFromImages(crops, 1 / 255, (width, height), swapRB=True)
            parts.append(session.run(None, {source.name: (pixels - mean) / deviation})[0])
        values = np.concatenate(parts)
        values /= np.linalg.norm(values, axis=1, keepdims=True)
        values -= values.mean(axis=0)
        return {"values": values / np.linalg.norm(values, axis=1, keepdims=True)}

    return cached(cache, fingerprint([teacher], crop_set.key), build)["values"]
