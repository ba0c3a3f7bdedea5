from typing import Any

from django import template
from django.forms.utils import flatatt
from django.utils.html import format_html

from labeling.pairs.keys import KEYS, Place

register = template.Library()


@register.simple_tag
def key(name: str, on: str = "", number: int = 1) -> str:
    """Writes a control's attributes.

    One that acts `on` "ticked" or "shown" has its key only in turn.
    """
    declared = KEYS[name]
    press = declared.presses[number - 1 : number] or None
    return flatatt(
        {"aria-keyshortcuts": press, "data-decides": declared.decides, "data-acts-on": on or None}
    )


@register.simple_tag
def letter(name: str) -> str:
    presses = KEYS[name].presses.upper()
    return f"{presses[0]} to {presses[-1]}" if presses[1:] else presses


@register.simple_tag
def kbd(name: str) -> str:
    return format_html("<kbd>{}</kbd>", letter(name))


@register.inclusion_tag("components/keys_help.html")
def keys_help(place: str) -> dict[str, Any]:
    here = {name: each.meaning for name, each in KEYS.items() if Place(place) in each.places}
    return {"meanings": here, "place": place}
