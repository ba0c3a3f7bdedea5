from pathlib import Path

from django.conf import settings

from labeling.pairs.keys import KEYS


def test_each_key_has_one_meaning_and_no_page_declares_its_own():
    # A digit names a record by its place, on any page.
    presses = [x for each in KEYS.values() for x in each.presses if x not in "123456789"]
    assert len(presses) == len(set(presses))
    pages = [*Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html")]
    assert pages
    assert not [each for each in pages if "aria-keyshortcuts" in each.read_text()]
