"""`lighttrack track` on a camera of our own, on loopback."""

import base64
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import cv2
import pytest

from lighttrack_plugin.media.mot_files import read_tracks
from lighttrack_plugin.media.sequence import Sequence
from lighttrack_plugin.media.sources import ALL_FRAMES
from lighttrack_plugin.media.video import read_video


@pytest.fixture
def camera(walkers):
    """MJPEG behind a password. It hangs up after every 20 frames, and refuses once `connections_left` is used up."""
    pictures = [cv2.imencode(".jpg", pixels)[1].tobytes() for _, pixels in Sequence.open(walkers).frames()]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != "Basic " + base64.b64encode(b"admin:hunter2").decode():
                return self.answer(401, "WWW-Authenticate", 'Basic realm="camera"')
            server.connections_left -= 1
            if server.connections_left < 0:
                return self.answer(503, "Content-Length", "0")
            with suppress(ConnectionError):
                if self.path.endswith(".mkv"):
                    self.answer(200, "Content-Length", (walkers / "video.mkv").stat().st_size)
                    return self.wfile.write((walkers / "video.mkv").read_bytes())
                self.answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
                for data in pictures[:20]:
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                    self.wfile.write(head.encode() + data + b"\r\n")
                    time.sleep(0.02)

        def answer(self, status, *header):
            self.send_response(status)
            self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.connections_left = 10_000
        server.url = f"http://admin:hunter2@127.0.0.1:{server.server_port}/live"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_stream_reconnects_until_it_stays_away_and_its_password_shows_nowhere(lighttrack, camera, walkers):
    camera.connections_left = 3  # one to learn the frame rate, two of frames
    arguments = "--detections", walkers / "det/det.txt", "--reconnect", 1.5, "--json"
    result = lighttrack("track", camera.url, *arguments, status=1)
    (outcome,) = json.loads(result.stdout)
    assert "dropped after frame 40" in outcome["error"]
    assert read_tracks(Path(outcome["files"][0]))[:, 0].max() == 30
    assert "hunter2" not in result.output
    for file in Path("runs/track").iterdir():
        assert b"hunter2" not in file.name.encode() + file.read_bytes()


def test_a_stream_finishes_at_its_last_wanted_frame(lighttrack, camera, walkers):
    lighttrack("track", camera.url, "--detections", walkers / "det/det.txt", "--frames", "1:10")
    (record,) = Path("runs/track").glob("*.json")
    assert json.loads(record.read_text())["frames"] == 10
    assert "hunter2" not in record.read_text()


def test_a_recording_behind_a_url_is_read_once(lighttrack, camera, walkers):
    with av.open(str(walkers / "video.mp4")) as given, av.open(str(walkers / "video.mkv"), "w") as copy:
        stream = copy.add_stream_from_template(given.streams.video[0])
        for packet in given.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    result = lighttrack("track", f"{camera.url}.mkv", "--detections", walkers / "det/det.txt", "--json")
    assert json.loads(result.stdout)[0]["frames"] == 30


def test_a_wrong_password_is_an_error_that_does_not_repeat_it(lighttrack, camera):
    result = lighttrack("track", camera.url.replace("hunter2", "hunter3"), status=1)
    assert "401" in result.stderr
    assert "hunter" not in result.output


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("cameras", "stop"), [(1, signal.SIGINT), (2, signal.SIGTERM)])
def test_stopping_leaves_the_results_so_far(camera, shared, tmp_path, cameras, stop):
    out, model = tmp_path / "out", shared / "models/yolox_nano.onnx"
    urls = [f"{camera.url}{number}" for number in range(cameras)]
    command = [sys.executable, "-m", "lighttrack_plugin.cli", "track", *urls, "--out", out, "--detector", model]
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        while process.poll() is None and len(list(out.glob("*.mp4"))) < cameras:
            time.sleep(0.05)
        process.send_signal(stop)
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 130, message
    assert message.count("interrupted") == message.count("frames are kept") == cameras
    assert "Traceback" not in message
    assert not list(out.glob("*.json"))
    for video in out.glob("*.mp4"):
        assert list(read_video(video, ALL_FRAMES))
        assert read_tracks(video.with_name(video.name.replace(".tracked.mp4", ".csv"))).shape[1] == 8
