"""Imports labels from a file: first what they would do, then the doing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import msgspec
from django.core.files import File
from django.db import transaction

from labeling.pairs import queries
from labeling.pairs.models import Label, LabelImport, Origin
from labeling.pairs.queries.review import contradictions_through
from labeling.pairs.services.answers import MAX_COMMENT_CHARACTERS
from labeling.pairs.services.labels import settle
from mastering.engine.core.decisions import RefPair, Signature, Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.training_json import read_training
from mastering.projects.models import Member, Project, Role
from mastering.sources.queries import current_schema, required_version
from mastering.sources.queries.records import known_records
from mastering.sources.services.records import lock_records
from mastering.sources.store import load_originals

MAX_LABELS = 100_000
MAX_BYTES = 2**27

_MOST_OTHER_SOURCES = 20
_IDS_TRIED = 200
_NEARLY_ALL = 0.9


class _Entry(NamedTuple):
    place: str
    pair: RefPair | None
    verdict: Verdict
    comment: str = ""


@dataclass
class Plan:
    new: dict[RefPair, Verdict] = field(default_factory=dict)
    known: int = 0
    """This many are in force already, or are in the file twice."""
    conflicts: list[tuple[Label, Verdict]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


class OtherSource(NamedTuple):
    name: str
    suggested: str | None
    same_as: str | None
    """A verifier has said that it is this source of the project."""


class Imported(NamedTuple):
    imported: int
    contradictions: int
    """The new labels are part of this many contradictions."""


@transaction.atomic
def start_import(
    verifier: Member, file: "File[bytes]", same_as: Mapping[str, str | None] | None = None
) -> LabelImport:
    """Starts an import.

    Without `same_as`, each source of another name is taken for the one that is guessed.
    """
    verifier.require(Role.VERIFIER)
    if file.size > MAX_BYTES:
        raise InputError(f"A file of labels may have {MAX_BYTES // 2**20} MiB at most.")
    entries = _read(verifier.project, file.read())
    if len(entries) > MAX_LABELS:
        raise InputError(f"A file may have {MAX_LABELS:,} labels at most.")
    stored = msgspec.json.encode(entries).replace(rb"\u0000", b"")
    made = LabelImport.objects.create(project=verifier.project, entries=msgspec.json.decode(stored))
    if same_as is None:
        others = other_sources(made)
        wanted = Counter(each.suggested for each in others)
        same_as = {each.name: each.suggested for each in others if wanted[each.suggested] == 1}
    name_sources(verifier, made, same_as)
    return made


def _read(project: Project, content: bytes) -> list[_Entry]:
    start = content[:4_096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"{") and b'"left_id"' not in start:
        found = read_training(content, lambda: load_originals(required_version(project)))
        return [_Entry(*each) for each in found]
    with NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        given = read_labels(Path(file.name))
    return [
        _Entry("", pair, verdict, _as_comment(given.signatures.get(pair, Signature())))
        for pair, verdict in given.verdicts.items()
    ]


def _as_comment(signature: Signature) -> str:
    """Notes who first decided a label, and when, since the importer now answers for it."""
    who, when, note = signature
    first = ", ".join(filter(None, [who and f"by {who}", when]))
    return f"{note} {first and f'(first decided {first})'}".strip()[:MAX_COMMENT_CHARACTERS]


def other_sources(waiting: LabelImport) -> list[OtherSource]:
    """Lists the file's sources that the project has none of the name of, each with a guess.

    The guess is the one source, not named in the file, that has nearly all of those ids.
    """
    ids_in: dict[str, set[str]] = defaultdict(set)
    for entry in msgspec.convert(waiting.entries, list[_Entry]):
        for ref in entry.pair or ():
            ids_in[ref.source].add(ref.id)
    ours = [each.name for each in current_schema(waiting.project).sources]

    def guess(ids: list[str]) -> str | None:
        refs = [RecordRef(name, key) for name in ours if name not in ids_in for key in ids]
        held = Counter(ref.source for ref in known_records(waiting.project, refs))
        fitting = [name for name, count in held.items() if count >= _NEARLY_ALL * len(ids)]
        return fitting[0] if len(fitting) == 1 else None

    return [
        OtherSource(name, guess(sorted(ids_in[name])[:_IDS_TRIED]), waiting.sources.get(name))
        for name in sorted(ids_in.keys() - {*ours})[:_MOST_OTHER_SOURCES]
    ]


def name_sources(verifier: Member, waiting: LabelImport, same_as: Mapping[str, str | None]) -> None:
    """Says which of the project's sources each of the file's other sources is, if any."""
    verifier.require(Role.VERIFIER)
    ours = {each.name for each in current_schema(waiting.project).sources}
    chosen = {theirs: name for theirs, name in same_as.items() if name and theirs not in ours}
    if unknown := sorted({*chosen.values()} - ours):
        raise InputError(f"The project has no source {quoted(unknown[0])}.")
    if len({*chosen.values()}) < len(chosen):
        raise InputError("Two of the file's sources cannot both be the same one here.")
    waiting.sources = chosen
    waiting.save(update_fields=["sources"])


def _entries(waiting: LabelImport) -> Iterator[_Entry]:
    """Gives the file's labels under the project's names for their sources."""
    for entry in msgspec.convert(waiting.entries, list[_Entry]):
        refs = {RecordRef(waiting.sources.get(x.source, x.source), x.id) for x in entry.pair or ()}
        yield entry._replace(pair=RefPair.of(*refs)) if len(refs) == 2 else entry


def plan_of(waiting: LabelImport) -> Plan:
    project, plan, entries = waiting.project, Plan(), [*_entries(waiting)]
    pairs = [each.pair for each in entries if each.pair]
    records = known_records(project, {ref for pair in pairs for ref in pair})
    labels = queries.labels_on(project, pairs)
    seen: dict[RefPair, Verdict] = {}
    for place, pair, verdict, _ in entries:
        if pair is None:
            plan.unknown.append(f"No two records have the values of {place}.")
        elif missing := [ref for ref in pair if ref not in records]:
            source, key = map(quoted, missing[0])
            plan.unknown.append(f"There is no record {key} in {source}.")
        elif seen.get(pair, verdict) != verdict:
            plan.unknown.append(f"An earlier pair has the same records as {place}, and is a match.")
        elif pair in seen or (pair in labels and labels[pair].verdict == verdict):
            plan.known += 1
        elif pair in labels and labels[pair].verdict != Verdict.UNSURE:
            plan.conflicts.append((labels[pair], verdict))
        else:
            plan.new[pair] = verdict
        if pair:
            seen.setdefault(pair, verdict)
    return plan


@transaction.atomic
def finish_import(verifier: Member, waiting: LabelImport, *, replace: bool) -> Imported:
    """Imports the labels. Those in force stay, unless they are to be replaced."""
    verifier.require(Role.VERIFIER)
    verifier.project.lock()
    plan = plan_of(waiting)
    verdicts = plan.new | {label.pair: verdict for label, verdict in plan.conflicts if replace}
    lock_records(verifier.project, [ref for pair in verdicts for ref in pair])
    made = settle(verifier, verdicts, Origin.IMPORT).made
    comments = {each.pair: each.comment for each in _entries(waiting)}
    for label in made:
        label.comment = comments[label.pair]
    Label.objects.bulk_update([each for each in made if each.comment], ["comment"], batch_size=500)
    waiting.delete()
    return Imported(len(made), contradictions_through(verifier.project, verdicts))
