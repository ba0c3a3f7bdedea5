"""DRF loads its parsers as it loads its views, so this module must not import those."""

import re
from typing import IO, Any

import msgspec
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

_MAX_BODY_BYTES = 2**24
_DEEPEST = 30
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")


class StorableJson(BaseParser):
    """Refuses at the door what Postgres could not store, or what is too large or deep to walk."""

    # Not a JSONParser: DRF reads the body for those itself, under Django's lower limit for forms.
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        content = stream.read(_MAX_BODY_BYTES + 1)
        if len(content) > _MAX_BODY_BYTES:
            raise ParseError(f"A JSON body may have {_MAX_BODY_BYTES // 2**20} MiB at most.")
        if _ESCAPED_NUL.search(content):
            raise ParseError("The body holds a NUL character, which cannot be stored.")
        too_deep = ParseError(f"The body may nest {_DEEPEST} levels deep at most.")
        try:
            data = msgspec.json.decode(content)
        except RecursionError:
            raise too_deep from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ParseError(f"The body is not valid JSON in UTF-8: {error}.") from error
        level = [data]
        for _ in range(_DEEPEST):
            held = (
                x.values() if isinstance(x, dict) else x for x in level if type(x) in (dict, list)
            )
            if not (level := [each for values in held for each in values]):
                return data
        raise too_deep
