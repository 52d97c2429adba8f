"""The plot of HOTA against time."""

from pathlib import Path

from matplotlib.figure import Figure


def draw_hota_against_time(points: dict[str, tuple[float, float]], ours: str, suite: str, path: Path) -> None:
    """Each point is a tracker's time, as a multiple of ours, and its HOTA."""
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    panel = figure.subplots()
    for name, (time, hota) in points.items():
        panel.scatter(time, hota, s=110 if name == ours else 35, color="tab:red" if name == ours else "gray", zorder=2)
        # A label goes on the left where it would run into a neighbour.
        crowded = any(abs(other - hota) < 0.15 and 1 < slower / time < 3 for slower, other in points.values())
        side = {"xytext": (-8, -3), "ha": "right"} if crowded else {"xytext": (8, -3)}
        panel.annotate(name, (time, hota), textcoords="offset points", fontsize=9, **side)
    panel.set(xscale="log", xlabel="Time per update, as a multiple of LightTrack's", ylabel=f"HOTA on {suite}")
    panel.set_xlim(right=3 * panel.get_xlim()[1])
    panel.xaxis.set_major_formatter("{x:g}")
    panel.grid(alpha=0.3)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
