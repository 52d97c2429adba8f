"""What a training run is asked to do. Light to import, so that the command line can read its defaults."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Plan:
    """`lighttrack train --help` explains each field."""

    sequences: tuple[Path, ...]
    preset: str = "default"
    start: Path | None = None
    from_scratch: bool = False
    first_halves: tuple[Path, ...] = ()
    validation_share: float = 0.2
    encoder_steps: int = 600
    scorer_steps: int = 2000
    clips: int = 100
    rounds: int = 2
    identities: tuple[Path, ...] = ()
    teacher: Path | None = None
    detectors: tuple[Path, ...] = ()
    seed: int = 0
    device: str = "cpu"
    jobs: int = field(default=1, repr=False)  # changes no result, so a run may resume with another number
