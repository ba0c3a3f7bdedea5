"""Draws small multiples of F1 against labels, as SVG text."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import ceil, floor, sqrt

_COLUMNS = 4
_WIDTH, _HEIGHT = 240, 170
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 16, 34, 36
_STYLE = """
text { font: 11px system-ui, sans-serif; fill: #57606a }
.name { font-size: 13px; font-weight: 600; fill: #1f2328 }
.grid { stroke: #d8dee4 }
polyline { fill: none; stroke: #0969da; stroke-width: 2 }
circle { fill: #0969da }
"""


def small_multiples(labels: Sequence[int], curves: Mapping[str, Sequence[float]]) -> str:
    width, height = _COLUMNS * _WIDTH, ceil(len(curves) / _COLUMNS) * _HEIGHT + 24
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
        "<title>Pairwise F1 against the number of simulated labels</title>",
        f"<style>{_STYLE}</style>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    for number, (name, curve) in enumerate(curves.items()):
        row, column = divmod(number, _COLUMNS)
        lines += [f'<g transform="translate({column * _WIDTH} {row * _HEIGHT})">']
        lines += [*_panel(name, labels, curve), "</g>"]
    caption = "Pairwise F1 (up; each panel has its own scale) against simulated labels (across)"
    lines += [f'<text x="{_LEFT}" y="{height - 12}">{caption}</text>', "</svg>"]
    return "\n".join(lines) + "\n"


def _panel(name: str, labels: Sequence[int], curve: Sequence[float]) -> Iterator[str]:
    """Draws one panel.

    Labels are spaced by their square root, since the first ones change the most.
    """
    low, high = min(floor(min(curve) * 20), 19) / 20, min(floor(max(curve) * 20) + 1, 20) / 20
    base = _HEIGHT - _BOTTOM

    def y(f1: float) -> float:
        return round(base - (f1 - low) / (high - low) * (base - _TOP), 1)

    span = (_WIDTH - _LEFT - _RIGHT) / sqrt(max(*labels, 1))
    xs = [round(_LEFT + sqrt(count) * span, 1) for count in labels]
    yield f'<text class="name" x="{_LEFT}" y="20">{escape(name)}</text>'
    for tick in (low, high):
        yield f'<path class="grid" d="M{_LEFT} {y(tick)}H{_WIDTH - _RIGHT}"/>'
        yield f'<text x="{_LEFT - 8}" y="{y(tick) + 4:.1f}" text-anchor="end">{tick:.2f}</text>'
    points = " ".join(f"{x},{y(f1)}" for x, f1 in zip(xs, curve, strict=True))
    yield f'<polyline points="{points}"/>'
    for x, count, f1 in zip(xs, labels, curve, strict=True):
        yield f'<circle cx="{x}" cy="{y(f1)}" r="3"><title>{count}: {f1:.3f}</title></circle>'
        yield f'<text x="{x}" y="{base + 16}" text-anchor="middle">{count}</text>'
