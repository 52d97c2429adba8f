"""Folders of images, read as the frames of a video."""

import re
from pathlib import Path

import cv2
import numpy as np

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}


def list_images(folder: Path) -> list[Path]:
    """In counting order, so 2.jpg comes before 10.jpg. Hidden files, such as macOS's `._1.jpg`, are no frames."""
    files = (file for file in folder.glob("*") if file.suffix.lower() in _SUFFIXES and not file.name.startswith("."))
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(24), file.stem.lower()))


def read_image(path: Path) -> np.ndarray:
    """BGR pixels. The bytes go through NumPy because `cv2.imread` fails on accents under Windows."""
    data = np.fromfile(path, np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_COLOR) if len(data) else None
    if pixels is None:
        raise ValueError(f"{path} is corrupt or not an image")
    return pixels


def imagenet_normalised(pixels: np.ndarray) -> np.ndarray:
    """(..., 3) BGR in 0..255 as the RGB that other people's ImageNet-trained networks take."""
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
    return (pixels[..., ::-1] - mean) / deviation
