import dataclasses

import cv2
import pytest

from lighttrack_plugin.media.sequence import Sequence


@pytest.fixture(scope="session")
def people(shared):
    """For each of twenty or more real people in the training split, crops from successive frames."""
    found = []
    for name in "mot17/MOT17-09", "mot17/MOT17-11", "mot17/MOT17-04", "mot17/MOT17-02":
        sequence = dataclasses.replace(Sequence.open(shared / "data" / name), last=150)
        labels, crops = sequence.labels(), {}
        whole = (labels[:, 2:4] >= 0).all(axis=1) & (labels[:, 4] < 1920) & (labels[:, 5] < 1080)
        labels = labels[whole & (labels[:, 6] > 0) & (labels[:, 8] > 0.85) & (labels[:, 5] - labels[:, 3] > 150)]
        for number, frame in sequence.frames():
            for _, who, x1, y1, x2, y2 in labels[labels[:, 0] == number, :6].astype(int):
                crops.setdefault(who, []).append(cv2.resize(frame[y1:y2, x1:x2], (50, 120)))
        found += [views for views in crops.values() if len(views) >= 60]
    assert len(found) >= 20
    return found
