"""`lighttrack eval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from lighttrack_plugin.cli import flags
from lighttrack_plugin.cli.console import print_json, print_table, progress


def evaluate(
    labels: Annotated[Path, Argument(exists=True, help="A MOT folder, a folder of them, or a labels file.")],
    tracks: Annotated[Path, Argument(exists=True, help="A tracks file, or a folder with a NAME.txt per sequence.")],
    mot20: flags.Mot20 = False,
    as_json: flags.Json = False,
    frames: flags.Frames = ":",
    stride: flags.Stride = 1,
) -> None:
    """Score tracks against labels with TrackEval, per sequence and combined.

    \b
    lighttrack eval MOT17/train runs/track
    lighttrack eval gt.txt runs/track/street.txt --frames 1:300
    """
    import numpy as np

    from lighttrack_plugin.evaluation.metrics import DISTRACTORS, MOT20_DISTRACTORS, on_frames, score_arrays
    from lighttrack_plugin.evaluation.report import table_cells
    from lighttrack_plugin.media.mot_files import check_length, read_labels, read_tracks
    from lighttrack_plugin.media.sequence import sequence_folders, stated_length

    numbers = flags.frame_range(frames, stride)
    places = sequence_folders(labels) if labels.is_dir() else [labels]
    if not places:
        raise ValueError(f"{labels} holds no MOTChallenge folder, with gt/gt.txt in it")
    if len(places) > 1 and not tracks.is_dir():
        raise ValueError(f"{labels} holds {len(places)} sequences; give a folder with a NAME.txt for each")

    def read(place: Path) -> tuple[str, np.ndarray, np.ndarray]:
        name = place.resolve().name if place.is_dir() else place.stem
        labels_file = place / "gt" / "gt.txt" if place.is_dir() else place
        tracks_file = tracks / f"{name}.txt" if tracks.is_dir() else tracks
        truth, found = read_labels(labels_file), read_tracks(tracks_file)
        if place.is_dir() and (length := stated_length(place)):
            check_length(truth, labels_file, length, name)
            check_length(found, tracks_file, length, name)
        return name, on_frames(truth, numbers), on_frames(found, numbers)

    with progress(map(read, places), "scoring", len(places)) as runs:
        scores = score_arrays(runs, MOT20_DISTRACTORS if mot20 else DISTRACTORS)
    if as_json:
        print_json(scores)
    else:
        print_table(table_cells(scores, "Sequence"))
