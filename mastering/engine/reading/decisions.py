"""Reads the file of a project's decisions: its labels, edits, approvals and overrides."""

from typing import Literal

import msgspec
from msgspec import Struct

from mastering.engine.core.decisions import Decisions, Override, RefPair, Signature, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef


class _Verdict(Struct, forbid_unknown_fields=True):
    left: RecordRef
    right: RecordRef
    verdict: Verdict


class _Signed(Struct, forbid_unknown_fields=True):
    records: tuple[RecordRef, ...]
    decided_by: str = ""
    decided_at: str = ""
    note: str = ""


class _File(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    labels: list[_Verdict] = []
    implied_by_edits: list[_Verdict] = []
    locked_clusters: list[list[RecordRef]] = []
    movable_clusters: list[list[RecordRef]] = []
    overrides: list[Override] = []
    signatures: list[_Signed] = []


def write_decisions(decisions: Decisions) -> bytes:
    labels, implied = (
        [_Verdict(*pair, verdict) for pair, verdict in each.items()]
        for each in (decisions.verdicts, decisions.implied)
    )
    locked, movable = ([*map(list, each)] for each in (decisions.locks, decisions.movable))
    signed = [_Signed(refs, *signature) for refs, signature in decisions.signatures.items()]
    file = _File(1, labels, implied, locked, movable, [*decisions.overrides], signed)
    return msgspec.json.encode(file)


def read_decisions(content: bytes) -> Decisions:
    try:
        file = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"), type=_File)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(
            f"The file is not a project's decisions.json: {str(error)[:200]}."
        ) from error
    labels, implied = (
        {RefPair.of(each.left, each.right): each.verdict for each in listed}
        for listed in (file.labels, file.implied_by_edits)
    )
    signatures = {
        tuple(sorted(each.records)): Signature(each.decided_by, each.decided_at, each.note)
        for each in file.signatures
    }
    approved = file.locked_clusters, file.movable_clusters
    return Decisions(labels, *approved, implied, file.overrides, signatures)
