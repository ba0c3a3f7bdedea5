"""A write acts only on what its author was shown.

A page or an answer carries the version of its subject, and a write sends it back. It is compared
when the write takes the project's lock, so nothing can change between the check and the write.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

import msgspec
from django.contrib.auth.models import User

from mastering.engine.core.errors import InputError
from mastering.projects.models import AuditEntry, Project

LOOK_AGAIN = "Look again."

_MARK_LENGTH = 10
_PARTS_NAMED = 4


class StaleError(InputError):
    """What the person was looking at is no longer so."""


@dataclass(frozen=True)
class State:
    """Holds something that people share, in parts under the words that a refusal uses."""

    parts: Mapping[str, object]
    changed_by: User | None = None

    @property
    def version(self) -> str:
        """Joins a mark for each part, so that an old version tells which parts differ."""
        return ".".join(self._marks().values())

    def require(self, seen: str | None, advice: str = LOOK_AGAIN) -> None:
        """Refuses a stale version, under the write's lock.

        None is from a program that sent none.
        """
        if seen is None or seen == self.version:
            return
        changed = [name for name, mark in self._marks().items() if mark not in seen.split(".")]
        what = ", ".join(changed[:_PARTS_NAMED]) + " and more" * (len(changed) > _PARTS_NAMED)
        who = f" (last by {self.changed_by.username})" if self.changed_by else ""
        raise StaleError(
            f"Nothing was done, because this has changed since you saw it: "
            f"{what or 'a part was removed'}{who}. {advice}"
        )

    def require_part(self, seen: object) -> None:
        """Refuses a stale state of one part, which is sent back as it is, as a fingerprint is."""
        if seen is not None:
            self.require(State(dict.fromkeys(self.parts, seen)).version)

    def _marks(self) -> dict[str, str]:
        return {
            name: sha256(msgspec.json.encode([name, value])).hexdigest()[:_MARK_LENGTH]
            for name, value in self.parts.items()
        }


@dataclass(frozen=True)
class Subject:
    """Decorates a function that reads a state, from a project and any values of the address."""

    read: Callable[..., State]

    @property
    def field(self) -> str:
        """Names its field in a form, which may carry the versions of several subjects."""
        return f"version:{self.read.__name__}"

    def state(self, project: Project, address: Mapping[str, Any]) -> State:
        wanted = inspect.signature(self.read).parameters
        return self.read(project, **{x: address[x] for x in address if x in wanted})


class Sight:
    """Holds a request's view of a subject.

    If it has `seen` a version, the project's lock requires it.
    """

    def __init__(
        self,
        subject: Subject,
        project: Project,
        address: Mapping[str, Any],
        seen: str | None,
        advice: str,
    ) -> None:
        self._read = partial(subject.state, project, address)
        self._project, self._seen, self._advice = project, seen, advice
        self.version = self.now() if seen is None else seen
        """The person knows this version: they saw it, or a refusal has told them of it since."""
        if seen is not None:
            project.once_locked = self._check

    def now(self) -> str:
        return self._read().version

    def _check(self) -> None:
        state = self._read()
        self.version = state.version
        state.require(self._seen, self._advice)
        self._project.once_locked = None  # what changes from here on is the write itself


def parts_of(spec: msgspec.Struct) -> dict[str, object]:
    fields = msgspec.structs.asdict(spec)
    return {f"the {x.replace('_', ' ')}": fields[x] for x in fields if x != "format"}


def last_to(project: Project, *actions: str) -> User | None:
    """Finds who last changed a subject that keeps no author of its own."""
    entries = AuditEntry.objects.filter(project=project, action__in=actions)
    entry = entries.select_related("user").order_by("pk").last()
    return entry.user if entry else None
