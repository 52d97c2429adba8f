"""Fine-tune the shipped weights on your own labels, of any class, and track with the result.

python examples/fine_tune.py my-sequences runs/mine

`lighttrack train my-sequences --out runs/mine` does the same from the shell.
"""

import sys
from pathlib import Path

from lighttrack_plugin import LightTrack
from lighttrack_plugin.training.pipeline import train
from lighttrack_plugin.training.plan import Plan

sequences, out = Path(sys.argv[1]), Path(sys.argv[2])
steps = int(sys.argv[3]) if len(sys.argv) > 3 else 600
plan = Plan((sequences,), encoder_steps=steps, scorer_steps=3 * steps, clips=steps // 6 + 1)
report = train(plan, out, cache=out.parent / "cache")
print(f"HOTA on the last fifth of each sequence: {report['before']['HOTA']:.1f}, now {report['after']['HOTA']:.1f}")

tracker = LightTrack(weights=out)
print(tracker.update([[10, 30, 30, 90, 0.9, 0]]))
