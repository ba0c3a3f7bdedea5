"""Reads a page's forms as a browser would send them."""

from collections import defaultdict
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit


def form_in(response, target, names=()):
    """Of the forms that can post to the path `target`, the one with most of these names."""
    reader = _Reader(response.request["PATH_INFO"])
    reader.feed(response.text)
    found = [each for each in reader.forms if target in each.targets]
    assert found, f"{reader.path} has no form for {target}"
    return dict(max(found, key=lambda each: len(each.names & {*names})).fields)


class _Form:
    def __init__(self):
        self.fields, self.names, self.targets = defaultdict(list), set(), set()


class _Reader(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.forms = path, []
        self._form = self._select = self._text_of = None

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form" and given.get("method") == "post":
            self.forms.append(_Form())
            self._form = self.forms[-1]
        if self._form is None:
            return
        name, fields = given.get("name"), self._form.fields
        self._form.names.add(name)
        if tag == "form" or "formaction" in given:
            address = given.get("formaction") or given.get("action") or ""
            self._form.targets.add(urlsplit(urljoin(self.path, address)).path)
        elif tag == "input" and name and given.get("type") != "file":
            if given.get("type") not in ("checkbox", "radio"):
                fields[name].append(given.get("value") or "")
            elif "checked" in given:
                fields[name].append(given.get("value", "on"))
        elif tag in ("select", "textarea") and name:
            fields[name].append("" if tag == "textarea" else None)
            self._select, self._text_of = fields[name], fields[name] if tag == "textarea" else None
        elif tag == "option" and self._select and (self._select[-1] is None or "selected" in given):
            self._select[-1] = given.get("value", "") or ""
            self._text_of = None if "value" in given else self._select

    def handle_data(self, data):
        if self._text_of:
            self._text_of[-1] += data.removeprefix("\n")

    def handle_endtag(self, tag):
        self._text_of = None
        if tag == "select":
            self._select = None
        elif tag == "form":
            self._form = None
