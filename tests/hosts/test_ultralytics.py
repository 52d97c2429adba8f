"""Through the real ultralytics. CI runs this file on the oldest supported release too."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
from ultralytics import YOLO, solutions
from ultralytics.engine.results import Boxes, Results

from lighttrack_plugin.hosts import ultralytics as adapter


class Recorder:
    """Notes what the detector hands to the tracker. `script` may first replace each frame's result."""

    def __init__(self, model, script=None):
        self.model, self.script, self.seen = model, script, []
        model.add_callback("on_predict_postprocess_end", self)

    def __call__(self, predictor):
        if self.script:
            predictor.results = [self.script(len(self.seen), result) for result in predictor.results]
        self.seen += predictor.results

    def track(self, source, tracker="lighttrack", **arguments):
        return self.model.track(source, tracker=str(tracker), verbose=False, **arguments)

    def core_tracks(self, clip, part=slice(None), **options):
        """The core's rows for the same input, without the index, and clipped to the frame as the host does."""
        seen = self.seen[part]
        tracks = clip.core_tracks([rows_of(r) for r in seen], [r.orig_img for r in seen], **options)
        if seen[0].obb is None:
            for rows in tracks:
                rows[:, :4] = rows[:, :4].clip(0, [960, 540, 960, 540])
        return [rows[:, :-1] for rows in tracks]

    @property
    def cores(self):
        return [tracker.core for tracker in self.model.predictor.trackers]


def rows_of(result):
    return (result.boxes if result.obb is None else result.obb).data.numpy()


def settings_file(folder, text, name="mine.yaml"):
    (folder / name).write_text(f"tracker_type: lighttrack\n{text}")
    return folder / name


@pytest.fixture
def detector(yolo11n):
    return Recorder(YOLO(yolo11n, task="detect"))


@pytest.fixture
def scripted(clip):
    """An untrained network of a task, whose results are replaced by the clip's detections."""

    def build(task="", fields=lambda n: {"boxes": torch.tensor(clip.dets[n % 6])}):
        model = YOLO(f"yolo11n{task}.yaml")
        model.overrides["imgsz"] = 32
        return Recorder(model, lambda n, result: Results(result.orig_img, result.path, result.names, **fields(n)))

    return build


def test_a_real_detector_gives_the_cores_tracks(detector, clip, assert_same_tracks):
    results = detector.track(clip.video(25))
    assert detector.cores[0].config.frame_rate == 25
    assert_same_tracks(map(rows_of, results), detector.core_tracks(clip, frame_rate=25))


def test_keypoints_stay_on_their_objects(shared, clip):
    pose = Recorder(YOLO(shared / "models/yolov8n-pose_int8_openvino_model", task="pose"))
    results = pose.track(clip.video(), vid_stride=2)
    for tracked, detected, rows in zip(results, pose.seen, pose.core_tracks(clip, frame_rate=15), strict=True):
        sources = [detected.boxes.conf.tolist().index(score) for score in tracked.boxes.conf.tolist()]
        assert tracked.boxes.id.tolist() == rows[:, 4].tolist()
        assert torch.equal(tracked.keypoints.data, detected.keypoints.data[sources])


def test_masks_stay_on_their_objects_when_rows_are_shuffled(scripted, clip):
    def boxes_and_masks(n):
        boxes = torch.tensor(np.random.default_rng(n).permutation(clip.dets[n]))
        return {"boxes": boxes, "masks": boxes[:, 0, None, None].expand(-1, 4, 4)}  # each mask holds its box's x1

    for result in scripted("-seg", boxes_and_masks).track(clip.video()):
        assert len(result.masks) == len(result.boxes.id) > 1
        np.testing.assert_allclose(result.masks.data[:, 0, 0].clip(0), result.boxes.xyxy[:, 0], atol=8)


def test_rotated_boxes_give_the_cores_tracks(scripted, clip, assert_same_tracks):
    obb = scripted("-obb", lambda n: {"obb": torch.tensor(clip.rotated_dets()[n])})
    results = obb.track(clip.video())
    assert_same_tracks(map(rows_of, results), obb.core_tracks(clip))


def test_a_persist_loop_continues_its_tracks(scripted, clip, assert_same_tracks):
    host = scripted()
    results = [host.track(frame, persist=True)[0] for frame in clip.frames]
    assert_same_tracks(map(rows_of, results), host.core_tracks(clip))


def test_each_video_starts_afresh_at_its_own_rate_and_stride(scripted, clip, tmp_path, assert_same_tracks):
    (tmp_path / "videos.txt").write_text(f"{clip.video(10)}\n{clip.video(30)}")
    host = scripted()
    rows = [rows_of(result) for result in host.track(tmp_path / "videos.txt", vid_stride=2)]
    assert_same_tracks(rows[:3], host.core_tracks(clip, slice(0, 3), frame_rate=5))
    assert_same_tracks(rows[3:], host.core_tracks(clip, slice(3, 6), frame_rate=15))
    assert host.cores[0].config.frame_rate == 15


def test_each_stream_has_its_own_tracker_and_rate(scripted, clip, tmp_path, assert_same_tracks):
    (tmp_path / "cameras.streams").write_text(f"{clip.video(10)}\n{clip.video(30)}")
    detector = scripted()
    rows = [
        rows_of(result) for result in detector.track(tmp_path / "cameras.streams", stream_buffer=True, vid_stride=2)
    ]
    assert [core.config.frame_rate for core in detector.cores] == [5, 15]
    assert_same_tracks(rows[0::2], detector.core_tracks(clip, slice(0, None, 2), frame_rate=5))
    assert_same_tracks(rows[1::2], detector.core_tracks(clip, slice(1, None, 2), frame_rate=15))


def test_frames_that_a_live_camera_drops_count_as_time(clip, monkeypatch):
    tracker = adapter.UltralyticsLightTrack(SimpleNamespace())
    camera = SimpleNamespace(mode="stream", fps=[20], frames=[np.inf], vid_stride=1, buffer=False)
    for now, dets in (100, clip.dets[0]), (100.5, clip.dets[0][:0]):
        monkeypatch.setattr(adapter, "monotonic", lambda now=now: now)
        tracker.compute_frame_extras(SimpleNamespace(dataset=camera, trackers=[tracker]))
        tracker.update(Boxes(dets, (540, 960)), clip.frames[0])
    assert tracker.core.hidden_tracks()[0, 6] == pytest.approx(0.5)


def test_empty_frames_and_ended_tracks(clip):
    tracker = adapter.UltralyticsLightTrack(SimpleNamespace(frame_rate=1, lost_seconds=1, memory_seconds=1))
    ids, ended = tracker.update(Boxes(clip.dets[0], (540, 960)), clip.frames[0])[:, 4], []
    for _ in range(4):
        assert tracker.update(Boxes(clip.dets[0][:0], (540, 960)), clip.frames[0]).shape == (0, 8)
        ended += [track.track_id for track in tracker.removed_stracks_frame]
    assert sorted(ended) == sorted(ids) != []


def test_a_users_file_overrides_the_defaults_and_the_host(scripted, clip, tmp_path, own_weights):
    host = scripted()
    host.track(clip.video(), settings_file(tmp_path, f"frame_rate: 7\nmin_score: 1e-2\nweights: {own_weights}"))
    config = host.cores[0].config
    assert (config.frame_rate, config.min_score, config.weights) == (7, 0.01, str(own_weights))


def test_lighttrack_yaml_is_the_users_own_where_there_is_one(scripted, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    host = scripted()
    host.track(clip.frames[0], "lighttrack.yaml")
    assert host.cores[0].config.start_score is None
    settings_file(tmp_path, "start_score: 0.75", "lighttrack.yaml")
    host.track(clip.frames[0], "lighttrack.yaml")
    assert host.cores[0].config.start_score == 0.75


@pytest.mark.parametrize(("text", "device"), [("", "cuda:1"), ("device: cpu", "cpu")])
def test_the_hosts_device_is_followed_unless_the_file_names_one(tmp_path, text, device):
    tracker = adapter.UltralyticsLightTrack(SimpleNamespace())
    arguments = SimpleNamespace(tracker=settings_file(tmp_path, text))
    tracker.setup_predictor(SimpleNamespace(args=arguments, device=torch.device("cuda:1"), trackers=[tracker]))
    assert tracker._options["device"] == device


def test_keys_of_another_tracker_are_named(scripted, clip, tmp_path):
    with pytest.raises(ValueError, match=r"drop these keys.*track_high_thresh, fuse_score"):
        scripted().track(clip.frames[0], settings_file(tmp_path, "track_high_thresh: 0.25\nfuse_score: True"))


def test_the_hosts_own_trackers_still_work(scripted, clip):
    host = scripted()
    assert host.track(clip.frames[0], "bytetrack.yaml")[0].boxes.is_track
    assert type(host.model.predictor.trackers[0]).__name__ == "BYTETracker"


def test_object_counter_counts_people_crossing_a_line(yolo11n, clip):
    line = [(480, 0), (480, 540)]
    counter = solutions.ObjectCounter(model=str(yolo11n), tracker="lighttrack", region=line, classes=[0], verbose=False)
    for frame in clip.panned():
        counted = counter(frame)
    assert counted.in_count > 0
    assert counted.out_count == 0


def test_the_yolo_track_command(run, yolo11n, clip, tmp_path):
    options = f"model={yolo11n}", f"source={clip.video()}", f"project={tmp_path}", "save=False", "save_txt=True"
    run("yolo", "track", *options, "tracker=lighttrack")
    ids = [set(np.loadtxt(labels, ndmin=2)[:, 5]) for labels in tmp_path.glob("*/labels/*.txt")]
    assert len(ids) == 6
    assert 1 in set.intersection(*ids)


def test_the_yolo_solutions_command(run, yolo11n, clip, tmp_path):
    run("yolo", "solutions", "count", f"model={yolo11n}", f"source={clip.video()}", "tracker=lighttrack")
    assert cv2.VideoCapture(str(next(tmp_path.rglob("count.avi")))).get(cv2.CAP_PROP_FRAME_COUNT) == 6
