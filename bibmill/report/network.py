"""A network of the top authors or keywords, on a ring: there no name can cover another, however dense the links."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from bibmill.report.communities import communities
from bibmill.report.drawing import OTHER, PALETTE, PHONE, label, sized

LINES = 100  # the strongest links are drawn, since frequent keywords are nearly all linked


def network(sizes: dict[str, int], links: Counter[tuple[str, str]], figure: Figure, width: int) -> None:
    linked = {name for pair in links for name in pair}
    papers = {name: size for name, size in sizes.items() if name in linked}
    colours = _communities(list(papers), links)
    phone = width == PHONE
    height = 110 + (9 if phone else 13) * max(len(papers), 8)
    sized(figure, width, height)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-width / 2, width / 2), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    ring = dict(zip(colours, _ring(len(colours)), strict=True))
    radii = np.array([52 if phone else height * 0.62, height / 2 - 6])

    strongest = max(3, *links.values())
    for (one, other), shared in sorted(links.items(), key=lambda link: (link[1], link[0]))[-LINES:]:
        start, end = ring[one], ring[other]
        bend = (start + end) / 2 * max(0.0, 0.9 - 0.5 * float(np.linalg.norm(end - start)))
        curve = Path(np.array([start, bend, end]) * radii, [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        colour = colours[one] if colours[one] == colours[other] else OTHER
        strength = shared / strongest
        thickness = (0.7 + 4.5 * strength**1.5) * (0.7 if phone else 1)
        axes.add_artist(PathPatch(curve, fill=False, color=colour, linewidth=thickness, alpha=0.45 + 0.3 * strength))

    xs, ys = (np.array(list(ring.values())) * radii).T
    areas = [(40 + 220 * papers[name] / max(papers.values())) * (0.4 if phone else 1) for name in ring]
    axes.scatter(xs, ys, s=areas, c=list(colours.values()), edgecolors="white", zorder=3)
    size = 10 if phone else 13
    for name, x, y in zip(ring, xs, ys, strict=True):
        text = label(name, int((width / 2 - abs(x) - size) / (0.64 * size)))
        axes.text(x + np.copysign(size, x), y, text, ha="left" if x > 0 else "right", va="center", size=size)


def _communities(names: list[str], links: Counter[tuple[str, str]]) -> dict[str, str]:
    """Each node's colour, in an order that keeps a cluster together."""
    return {
        name: PALETTE[number] if number < len(PALETTE) and len(group) > 1 else OTHER
        for number, group in enumerate(communities(names, links))
        for name in group
    }


def _ring(count: int) -> np.ndarray:
    """Points on a unit circle, down its right and up its left, evenly spaced in height to leave each name a line."""
    right = (count + 1) // 2
    heights = np.concatenate(
        [1 - (2 * np.arange(right) + 1) / right, (2 * np.arange(count - right) + 1) / max(1, count - right) - 1]
    )
    return np.column_stack([np.sqrt(1 - heights**2) * np.where(np.arange(count) < right, 1, -1), heights])
