import numpy as np
import pytest
import torch

from lighttrack_plugin import from_yolox

ROWS = [[10, 20, 30, 60, 0.5, 0.75, 2], [50, 0, 70, 40, 1, 0.875, 0]]


@pytest.mark.parametrize(
    "convert",
    [list, np.array, lambda rows: torch.tensor(rows, requires_grad=True), lambda rows: torch.tensor(rows).bfloat16()],
)
def test_boxes_are_scaled_back_and_scores_multiplied(convert):
    assert from_yolox(convert(ROWS), 0.5).tolist() == [[20, 40, 60, 120, 0.375, 2], [100, 0, 140, 80, 0.875, 0]]


def test_the_input_is_not_changed():
    rows = np.array(ROWS)
    from_yolox(rows, 0.5)
    assert rows.tolist() == ROWS


@pytest.mark.parametrize("nothing", [None, [], torch.empty(0, 7)])
def test_no_detections(nothing):
    assert from_yolox(nothing).shape == (0, 6)


@pytest.mark.parametrize("rows", [[None], [torch.tensor(ROWS)], np.zeros((3549, 85)), np.zeros((1, 2, 7))])
def test_batches_and_raw_network_output_are_refused(rows):
    with pytest.raises(ValueError, match="one image"):
        from_yolox(rows)


@pytest.mark.parametrize("scale", [0, -1, np.nan])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(ValueError, match="scale"):
        from_yolox(ROWS, scale)


def test_gives_the_cores_tracks(clip, assert_same_tracks):
    outputs = [torch.tensor(np.column_stack([d[:, :4] / 4, d[:, 4], np.ones(len(d)), d[:, 5]])) for d in clip.dets]
    assert_same_tracks(clip.core_tracks([from_yolox(rows, 0.25) for rows in outputs]), clip.core_tracks())
