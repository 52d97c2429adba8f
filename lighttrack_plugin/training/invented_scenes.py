"""Scenes that the datasets lack: few objects, any shape, any speed, and objects that leave and come back."""

import numpy as np

from lighttrack_plugin.training.recordings import BOX, FRAME, VISIBILITY, Recording, occluders
from lighttrack_plugin.training.simulation import log_uniform, wander

_STAGE = np.array([1280.0, 720.0])
_SECONDS = 30


def invent_scene(rng: np.random.Generator) -> Recording:
    rate = float(rng.choice([10, 15, 25, 30]))
    length = int(_SECONDS * rate)
    size = log_uniform(rng, 8, 160)
    speed = min(size * log_uniform(rng, 0.3, 8 if rng.random() < 0.65 else 110), 1300)  # pixels a second
    aspect = 0.4 if rng.random() < 0.4 else log_uniform(rng, 0.4, 2.5)
    stay = min(rng.uniform(3, 15), 1500 / speed)
    arrivals = np.sort(rng.uniform(-stay, _SECONDS, min(int(log_uniform(rng, 1, 10) * _SECONDS / stay) + 1, 120)))
    return_share, variety, swerve = rng.uniform(0, 0.6), rng.uniform(0, 0.25), rng.uniform(0, 0.8) ** 2
    cast = variety if rng.random() < 0.65 else rng.uniform(0.3, 0.8)  # people among cars, near among far
    door = rng.random(2) * _STAGE if rng.random() < 0.4 else None

    gone: list[tuple[float, int, np.ndarray, np.ndarray]] = []  # when, who, where and what size
    parts = []
    for identity, arrival in enumerate(arrivals):
        place = rng.random(2) * _STAGE if door is None else door + 0.2 * size * rng.standard_normal(2)
        sides = size * np.sqrt([aspect, 1 / aspect]) * np.exp(cast * (rng.standard_normal() + rng.normal(0, 0.6, 2)))
        away = [index for index, (when, *_) in enumerate(gone) if 0.3 < arrival - when < 14]
        if away and rng.random() < return_share:
            _, identity, exit_place, sides = gone.pop(rng.choice(away))
            place = (
                exit_place + size * rng.standard_normal(2) * log_uniform(rng, 0.1, 3) if rng.random() < 0.7 else place
            )
        frames = int(arrival * rate) + np.arange(max(int(stay * rate * rng.uniform(0.4, 1.6)), 2))
        one = np.zeros(len(frames), int)
        heading = rng.standard_normal(2) * (1, 0.6) * (rng.random() > 0.15)
        path = np.cumsum(heading + swerve * wander(rng, one, rate * 0.7, 2), axis=0) * speed / rate
        path = place + (path - path[-1] if door is not None and rng.random() < 0.5 else path)
        half = sides / 2 * np.exp(0.4 * variety * wander(rng, one, rate * 3, 2))
        gone.append((frames[-1] / rate, identity, path[-1], sides))
        parts.append(np.column_stack([frames, one + identity, path - half, path + half, np.ones((len(frames), 3))]))

    labels = np.concatenate(parts)
    labels = labels[labels[:, FRAME].argsort(kind="stable")]
    labels[:, VISIBILITY] = 1 - occluders(labels[:, FRAME], labels[:, BOX])[1]
    return Recording(rate, range(length), labels, {})
