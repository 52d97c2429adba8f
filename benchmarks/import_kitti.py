"""Write KITTI's labelled cars, with RRC's and PointRCNN's detections, as MOTChallenge folders without frames.

python benchmarks/import_kitti.py DeepFusionMOT runs/kitti
The first argument is a clone of github.com/wangxiyang2022/DeepFusionMOT, which holds the labels and the detections.
"""

from pathlib import Path

import numpy as np
import typer
from scipy.special import expit

from lighttrack_plugin.core import geometry
from lighttrack_plugin.media.mot_files import write_detections, write_labels

LEFT_OUT = {"0013", "0016", "0017", "0019"}  # MOT15 has these videos too
VALIDATION = {"0001", "0005", "0009", "0014", "0018"}
SIZES = {"0014": (1224, 370), "0015": (1224, 370), "0018": (1238, 374), "0020": (1241, 376)}
VISIBILITY = np.array([1, 0.65, 0.3, 0.5])  # a guess for each of KITTI's occlusion levels
MIN_HEIGHT = 25  # pixels; KITTI labels few cars below it


def read_labels(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Cars, with vans as distractors, and (N, 5) the frames and corners of regions that nobody labelled."""
    cells = np.loadtxt(path, str)
    frames, ids, occlusion = cells[:, [0, 1, 4]].astype(int).T
    kinds, corners = cells[:, 2], cells[:, 6:10].astype(float)
    car = kinds == "Car"
    rows = np.column_stack([frames + 1, ids + 1, corners, car, np.where(car, 1, 8), VISIBILITY[occlusion]])
    return rows[car | (kinds == "Van")], rows[kinds == "DontCare"][:, [0, 2, 3, 4, 5]]


def judgeable(found: np.ndarray, labels: np.ndarray, unlabelled: np.ndarray) -> np.ndarray:
    """Without the detections that are neither right nor wrong: off every label, and tiny or in such a region."""
    corners = found[:, 1:5].T
    iou = geometry.iou(corners[:, :, None], labels[:, 2:6].T[:, None]) * (found[:, :1] == labels[:, 0])
    shared = geometry.intersection(corners[:, :, None], unlabelled[:, 1:].T[:, None])
    inside = (shared * (found[:, :1] == unlabelled[:, 0])).max(axis=1, initial=0) > 0.5 * geometry.area(corners)
    return found[(iou.max(axis=1) > 0.5) | (~inside & (corners[3] - corners[1] > MIN_HEIGHT))]


def main(source: Path, out: Path) -> None:
    truth, detections = source / "evaluation/KITTI/data/gt", source / "data/detections"
    for name, _, _, length in np.loadtxt(truth / "evaluate_tracking.seqmap.training", str):
        if name in LEFT_OUT:
            continue
        folder = out / ("val" if name in VALIDATION else "train") / f"KITTI-{name}"
        labels, unlabelled = read_labels(truth / f"label_02/{name}.txt")
        write_labels(folder / "gt/gt.txt", labels)
        rrc = np.loadtxt(detections / f"2D/rrc/training/Car/{name}.txt", delimiter=",")
        lidar = np.loadtxt(detections / f"3D/pointrcnn/training/Car/{name}.txt", delimiter=",")
        for detector, frames, corners, scores in (
            ("rrc", rrc[:, 0], rrc[:, 1:5], rrc[:, 5]),
            ("pointrcnn", lidar[:, 0], lidar[:, 2:6], expit(lidar[:, 6])),
        ):
            found = np.column_stack([frames + 1, corners, scores, np.zeros(len(scores))])
            write_detections(folder / f"det/{detector}.txt", judgeable(found, labels, unlabelled))
        width, height = SIZES.get(name, (1242, 375))
        facts = f"[Sequence]\nframeRate=10\nseqLength={int(length)}\nimWidth={width}\nimHeight={height}\n"
        (folder / "seqinfo.ini").write_text(facts)


if __name__ == "__main__":
    typer.run(main)
