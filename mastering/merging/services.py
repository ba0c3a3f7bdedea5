from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec
from django.core.files import File
from django.db import transaction
from msgspec.structs import replace

from labeling.pairs.models import LabelImport, pair_fields
from labeling.pairs.services.imports import MAX_BYTES, MAX_LABELS
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.merge_list.exact import exact_rule
from mastering.engine.reading.record_pairs import read_record_pairs
from mastering.entities.models import Relationship
from mastering.entities.queries import current_outputs, run_or_404
from mastering.entities.queries.relationships import related_pairs, relationships
from mastering.entities.services.settings import change_outputs
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.queries import required_version
from mastering.sources.queries.records import known_records

MAX_RELATIONSHIPS = 200_000


@dataclass(frozen=True)
class Added:
    added: int
    known: int
    """This many were on the list already."""
    waiting: int
    """This many of those added name a record that is not here. They count once it is."""


def add_relationships(manager: Member, file: "File[bytes]", *, replace_all: bool) -> Added:
    manager.require(Role.MANAGER)
    project = manager.project
    pairs = _read(project, file, MAX_RELATIONSHIPS)
    with transaction.atomic():
        project.lock()
        if replace_all:
            relationships(project).update(in_force=False)
        listed = set(related_pairs(project))
        fresh = [pair for pair in pairs if pair not in listed]
        if len(listed) + len(fresh) > MAX_RELATIONSHIPS:
            raise InputError(f"A project may have {MAX_RELATIONSHIPS:,} relationships at most.")
        Relationship.objects.bulk_create(
            (Relationship(project=project, **pair_fields(pair)) for pair in fresh), batch_size=5_000
        )
        audit(manager, "relationships added", pairs=len(fresh), replacing=replace_all)
    here = known_records(project, {ref for pair in fresh for ref in pair})
    waiting = sum(not here.keys() >= set(pair) for pair in fresh)
    return Added(len(fresh), len(pairs) - len(fresh), waiting)


@transaction.atomic
def clear_relationships(manager: Member) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    count = relationships(manager.project).update(in_force=False)
    audit(manager, "relationships cleared", pairs=count)


def start_merge_list(verifier: Member) -> Job:
    verifier.require(Role.VERIFIER)
    run_or_404(verifier.project)
    return start_job(verifier, Kind.MERGE_LIST)


def start_past_merges(verifier: Member, file: "File[bytes]") -> LabelImport:
    """Starts importing past merges as labels: first what they would do, then the doing."""
    verifier.require(Role.VERIFIER)
    entries = [("", pair, Verdict.MATCH) for pair in _read(verifier.project, file, MAX_LABELS)]
    return LabelImport.objects.create(
        project=verifier.project, entries=msgspec.to_builtins(entries)
    )


@transaction.atomic
def add_exact_pass(manager: Member, columns: Sequence[str]) -> str:
    """Returns the equality rule that it is."""
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    matching = current_outputs(project).matching
    rule = exact_rule(columns, required_version(project).schema)
    change_outputs(
        manager, matching=replace(matching, rules=(*dict.fromkeys([*matching.rules, rule]),))
    )
    return rule


def _read(project: Project, file: "File[bytes]", most: int) -> list[RefPair]:
    if file.size > MAX_BYTES:
        raise InputError(f"A file of pairs may have {MAX_BYTES // 2**20} MiB at most.")
    sources = [source.name for source in required_version(project).schema.sources]
    with NamedTemporaryFile() as copy:
        copy.writelines(file.chunks())
        copy.flush()
        pairs = read_record_pairs(Path(copy.name), sources)
    if len(pairs) > most:
        raise InputError(f"The file may have {most:,} pairs at most.")
    return pairs
