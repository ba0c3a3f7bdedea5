"""Small charts are SVG with attributes, because the security policy allows no inline style."""

from collections.abc import Mapping
from typing import Any

from django import template

from mastering.engine.learning.explanations import Explanation

register = template.Library()

_SHORTEST_SCALE = 4
_TOO_SMALL = 0.05
_SAME_SCORE = 0.005


@register.inclusion_tag("entities/explanation.html")
def explanation_chart(explanation: Explanation, stored_score: float | None) -> dict[str, Any]:
    """Draws an explanation, with the run's own score if the model now gives another."""
    shown = [each for each in explanation.contributions if abs(each.log_odds) >= _TOO_SMALL]
    scale = max([_SHORTEST_SCALE, *(abs(each.log_odds) for each in shown)])
    bars = [
        (
            each,
            round(50 + 50 * min(each.log_odds, 0) / scale),
            round(50 * abs(each.log_odds) / scale),
        )
        for each in shown
    ]
    differs = stored_score is not None and abs(stored_score - explanation.score) > _SAME_SCORE
    return {"explanation": explanation, "bars": bars, "stored": stored_score, "differs": differs}


@register.filter
def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


@register.filter
def sureness(chance: float | None) -> str:
    """Gives a whole percentage, and never rounds a doubt away."""
    if chance is None:
        return ""
    return "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else f"{chance:.0%}"


@register.filter
def name_in(entity_id: str, names: Mapping[str, str]) -> str:
    return names.get(entity_id, entity_id)
