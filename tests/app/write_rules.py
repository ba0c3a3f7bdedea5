"""A valid request for each page and route that writes. test_writes.py fails if one is missing."""

import json
from dataclasses import dataclass, field
from enum import Enum

from django.core.files.base import ContentFile

from tests.app.people import pair_form, record_json

PASSWORD, HOOKS, MASTER = "a long enough phrase", "https://hooks.test/samewise", "local[1]"
PARTY = {"source": "crm", "role": "town", "columns": ["city"]}


class Guard(Enum):
    """What keeps a write from acting on something other than what was shown."""

    VERSION = "It carries a version, which the write itself makes old."
    VERSION_FOR_A_JOB = "It carries a version, and starts a job or leaves its subject as it is."
    ADDRESS = "It names one thing that never changes, and that can be acted on once."
    ADDS = "It only adds, or works from the latest. Nothing that was shown is replaced."
    READS = "It changes nothing."
    SESSION = "It changes nothing that is shared, and ends in a cookie or a mail."


@dataclass
class Write:
    body: dict = field(default_factory=dict)
    """For a page, what is typed into its form and the button that is pressed."""
    on: str | None = None
    """The page that has the form, or the route that gives the version, if it is another."""
    guard: Guard = Guard.VERSION
    after: list = field(default_factory=list)
    """Calls that must come first."""
    version: str = ""
    """For `If-Match`, where no route gives it as its `ETag`."""
    stale: dict = field(default_factory=dict)
    """What an old version looks like, where each item of the body has its own."""
    query: str = ""


def adds(body=None, on=None, **more):
    return Write(body or {}, on, Guard.ADDS, **more)


def once(body=None, on=None, **more):
    return Write(body or {}, on, Guard.ADDRESS, **more)


def starts(body=None, on=None, **more):
    return Write(body or {}, on, Guard.VERSION_FOR_A_JOB, **more)


def reads(body=None, on=None):
    return Write(body or {}, on, Guard.READS)


def file(text):
    return ContentFile(text.encode(), "file.csv")


def pair_json(pair):
    return {"left": record_json(pair[0]), "right": record_json(pair[1])}


def pairs_file(pair, **more):
    row = pair_form(pair) | more
    return file(f"{','.join(row)}\n{','.join(row.values())}\n")


def pages(at):
    cluster, database = f"clusters/{at.entity_id}/", {"url": at.database}
    unapproved = ("delete", f"{cluster}approval/")
    spare = pair_json((("spare", "1"), at.record)) | {"verdict": "distinct"}
    labelled = ("post", "labels/", spare)
    queued, with_feed = ("post", "cleanings/"), ("put", f"sources/{at.source_id}/feed/", at.feed)
    return {
        "archive/": Write({"action": "archive"}),
        "name/": Write({"name": "Renamed"}),
        "columns/": Write({'["tag", "city"]': "text"}),
        "results/update/": adds(on="overview/"),
        "sources/<source_id>/replace/": adds({"file": file("city\nRome\n")}),
        "sources/<source_id>/empty/": adds(on=f"sources/{at.source_id}/remove/", after=[labelled]),
        "engine/": Write({"spark_master": MASTER}),
        "members/": Write({"username": "curator", "role": "verifier"}),
        "members/<member_id>/remove/": Write(on="members/"),
        "jobs/<job_id>/cancel/": once(on="overview/", after=[queued]),
        "settings/": Write({"file": file(at.settings)}),
        "settings/pairing/": Write(),
        "settings/model/remove/": once(on="settings/"),
        "copy/": adds({"name": "Next", "uploads": file("city\nOslo\n")}),
        "downloads/": adds({"export": "clusters", "table": "t", **database}),
        "dashboard/team/": Write({"guidelines": "Be sure."}),
        "dashboard/audits/": Write(
            {"size": "50"}, after=[("post", f"audits/{at.audit_id}/cancel/")]
        ),
        "dashboard/audits/<audit_id>/cancel/": Write(on="dashboard/audits/"),
        "sources/": adds({"uploads": file("name\nAda\n")}),
        "sources/settings/": Write({'["dates", "crm"]': "day-first"}, "sources/"),
        "sources/uploads/<upload_id>/": once({"import": ""}),
        "sources/uploads/<upload_id>/discard/": once(on="sources/"),
        "sources/<source_id>/remove/": once(),
        "links/settings/": starts({"precision": "0.95"}, "links/"),
        "links/files/": adds({"file-file": file("name\nAcme\n")}),
        "links/connect/": once(),
        "links/question/answer/": once({"match_id": "A"}, "links/question/"),
        "links/answers/<answer_id>/undo/": once(on="links/answers/"),
        "sources/related/": starts({"file": file(at.gifts), "source": "crm"}),
        "sources/related/<table_id>/": Write({"remove": ""}, "sources/related/"),
        "sources/parties/": Write(PARTY | {"columns": "city"}),
        "attributes/": Write({'["tag", "city"]': "text"}),
        "cleaning/lookups/": Write({"placeholders": "nichts"}),
        "cleaning/rules/": Write({"value": "x", "attribute": ""}, "cleaning/bad-values/"),
        "cleaning/run/": adds(on="cleaning/", after=[("put", "schema/", at.other_schema)]),
        "blocking/": Write({"pair_budget": "1,234"}),
        "blocking/suggest/": starts(on="blocking/"),
        "blocking/mark-as-bad/": Write(on="blocking/"),
        "blocking/versions/<number>/restore/": Write(on="blocking/versions/"),
        "label/answer/": Write({"verdict": "match"}, "label/"),
        "verify/label/": Write({"verdict": "match"}, "verify/"),
        "verify/ticked/": Write(
            {"verdict": "confirm", "chosen": json.dumps([at.waiting, "match", at.waiting_version])},
            "verify/",
            stale={"chosen": json.dumps([at.waiting, "match", "0"])},
        ),
        "verify/undo/": once({"undo": at.step}, "verify/"),
        "verify/pairs/assign/": starts({"username": "curator", "count": "3"}, "verify/pairs/"),
        "verify/import/": adds({"file": pairs_file(at.pair, verdict="match")}),
        "verify/import/<import_id>/": Write(),
        "inbox/clear/": starts({"everything": "true"}, "inbox/"),
        "cluster-runs/": adds(on="clusters/"),
        "clusters/<entity_id>/approve/": Write(on=cluster, after=[unapproved]),
        "clusters/<entity_id>/withdraw/": Write(on=cluster),
        "clusters/<entity_id>/edit/": Write(
            {"action": "split", "record": json.dumps(at.record)}, cluster, after=[unapproved]
        ),
        "clustering/approve/": Write(on="clusters/?show=to-approve"),
        "clustering/undo/": once({"undo": str(at.edit_id)}, cluster),
        "clustering/comparisons/": Write({"similarity:city": "jaccard"}),
        "clustering/rules/": Write({"rules": "email"}),
        "clustering/rules/preview/": reads({"rules": "email"}),
        "clustering/graded/": Write(
            {"save": "", "use": "trial"},
            after=[("put", "graded-rules/", {"name": "consumer", "use": "groups"})],
        ),
        "clustering/graded/check/": reads(),
        "clustering/graded/try/": reads(),
        "merge-list/settings/": Write({"household": "city", "save": ""}),
        "merge-list/exact-passes/": adds({"columns": "email"}, "merge-list/settings/"),
        "merge-list/relationships/": Write({"file": pairs_file(at.pair)}, "merge-list/files/"),
        "merge-list/past-merges/": adds({"file": pairs_file(at.pair)}, "merge-list/files/"),
        "golden/": Write({"stop_at_one": "on", "save": ""}),
        "golden/overrides/<entity_id>/": Write({"value": "Augusta"}, cluster),
        "look-up/": reads({"value:city": "Oslo"}),
        "look-up/files/": adds({"file": file("city\nOslo\n")}, "look-up/"),
        "upkeep/": adds({"source": "spare", "file": file("city\nRome\n")}),
        "upkeep/refreshes/<refresh_job_id>/confirm/": once(on="upkeep/"),
        "upkeep/refreshes/<refresh_job_id>/discard/": once(on="upkeep/"),
        "upkeep/sources/<source_id>/": Write({"query": "SELECT 1", **database}),
        "upkeep/sources/<source_id>/fetch/": adds(on="upkeep/", after=[with_feed]),
        "upkeep/webhook/": Write({"url": HOOKS}),
        "upkeep/erasure/": adds(on=f"upkeep/erasure/?entity_id={at.entity_id}"),
        "publish/now/": starts(on="publish/"),
        "publish/adopt/": Write(
            {"column": "zip"}, "publish/", after=[("post", "publications/1/rollback/")]
        ),
        "publish/<number>/roll-back/": once(),
    }


def routes(at):
    cluster, archived = f"clusters/{at.entity_id}/", ("post", "archive/")
    pair, answered = pair_json(at.pair), ("post", "labels/", pair_json(at.pair) | at.unverified)
    waiting = pair_json(at.waiting) | {"verdict": "match"}
    editing = {"records": [record_json(at.record)], "target": at.other_id, "replace": True}
    return {
        "delete ": starts(after=[archived]),
        "post archive/": Write(on=""),
        "post resolutions/": adds(),
        "delete archive/": Write(on="", after=[archived]),
        "put engine/": Write({"spark_master": MASTER}),
        "post members/": Write({"username": "curator", "role": "verifier"}),
        "delete members/<member_id>/": Write(on="members/"),
        "post copies/": adds({"name": "Next"}),
        "post waiting-settings/": Write(),
        "delete waiting-settings/": Write(),
        "delete carried-model/": once(),
        "post settings-imports/": Write({"file": file(at.settings)}, "exports/settings.yaml"),
        "post table-exports/": adds({"export": "clusters", "table": "t", "url": at.database}),
        "post sources/": adds({"name": "more", "file": file("name\nAda\n")}),
        "delete sources/<source_id>/": once(),
        "post uploads/": adds({"name": "more", "file": file("name\nAda\n")}),
        "delete uploads/<upload_id>/": once(),
        "post queries/": adds({"name": "more", "url": at.database, "query": "SELECT 1"}),
        "post parties/": Write(PARTY),
        "delete parties/": Write(
            query="?name=crm: town&confirm=true", after=[("post", "parties/", PARTY)]
        ),
        "put schema/": Write(at.other_schema),
        "post cleanings/": adds(),
        "put blocking-model/": Write(at.blocking | {"pair_budget": 1234}),
        "post blocking-model/suggest/": starts(on="blocking-model/"),
        "post estimates/": adds(),
        "post pair-runs/": starts(on="blocking-model/"),
        "post questions/next/": adds(),
        "post questions/skip/": Write(pair, version=at.pair_version),
        "post labels/": Write(pair | {"verdict": "match"}, version=at.pair_version),
        "post labels/bulk/": Write(
            {"labels": [waiting | {"version": at.waiting_version}], "replace": True},
            stale={"labels": [waiting | {"version": "0"}]},
        ),
        "post answers/redo/": Write(
            pair, after=[answered, ("post", "answers/undo/", pair)], version=at.pair_version
        ),
        "post answers/undo/": Write(pair_json(at.answered), version=at.answered_version),
        "post answers/return/": Write(waiting, version=at.waiting_version),
        "post label-imports/": adds({"file": pairs_file(at.pair, verdict="match")}),
        "post label-imports/<import_id>/": Write(version=at.import_version),
        "delete label-imports/<import_id>/": once(),
        "post assignments/": adds({"username": "curator", "pairs": [pair]}),
        "put team/": Write({"guidelines": "Be sure."}),
        "post audits/": Write({"size": 50}, after=[("post", f"audits/{at.audit_id}/cancel/")]),
        "post audits/<audit_id>/cancel/": Write(on="audits/"),
        "post cluster-runs/": adds(),
        "put rules/": Write({"merge_list": {"household": "city"}}),
        "post rules/preview/": reads({"rules": ["email"]}),
        "post golden-preview/": reads(),
        "put graded-rules/": Write({"name": "consumer"}),
        "post graded-rules/check/": reads({"name": "consumer"}),
        "post graded-rules/try/": reads({"name": "consumer", **pair}),
        "post exact-passes/": adds({"columns": ["email"]}),
        "post relationships/": Write({"file": pairs_file(at.pair)}),
        "delete relationships/": Write(
            after=[("post", "relationships/", {"file": pairs_file(at.pair)}, "multipart")]
        ),
        "post list/": adds({"file": file("name\nAcme\n")}),
        "post links/": starts({"precision": 0.95}),
        "post links/file/": adds({"file": file("name\nAcme\n")}),
        "post links/answers/": once({"values": {"name": ["Acme"]}, "match_id": "A"}),
        "delete links/answers/<answer_id>/": once(),
        "post related-tables/": starts({"file": file(at.gifts)}),
        "put related-tables/<table_id>/": Write({"sums": [], "latest": []}, "related-tables/"),
        "delete related-tables/<table_id>/": Write(on="related-tables/"),
        "post merge-list/": adds(),
        "post past-merges/": adds({"file": pairs_file(at.pair)}),
        "post entities/<entity_id>/overrides/": Write(
            {"attribute": "city", "value": "Oslo"}, f"entities/{at.entity_id}/"
        ),
        "post approvals/": Write(on="clusters/"),
        "post clusters/<entity_id>/approval/": Write({"mode": "movable"}, cluster),
        "delete clusters/<entity_id>/approval/": Write(on=cluster),
        "post clusters/<entity_id>/split/": Write(editing, cluster),
        "post clusters/<entity_id>/move/": Write(editing, cluster),
        "post clusters/<entity_id>/merge/": Write(editing, cluster),
        "post edits/<edit_id>/undo/": once(),
        "post edits/<edit_id>/redo/": once(after=[("post", f"edits/{at.edit_id}/undo/")]),
        "post publications/": starts(on="publication-preview/"),
        "post publications/<number>/rollback/": once(),
        "post refreshes/": adds({"source": "spare", "file": file("city\nRome\n")}),
        "post refreshes/<refresh_job_id>/confirm/": once(),
        "post refreshes/<refresh_job_id>/discard/": once(),
        "put sources/<source_id>/feed/": Write(at.feed),
        "post inbox/clear/": once({"rechecks": [at.recheck_id]}),
        "delete rechecks/<recheck_id>/": once(),
        "post match/": reads({"values": {"city": "Oslo"}}),
        "post match-files/": adds({"file": file("city\nOslo\n")}),
        "post erasures/": starts({"entity_id": at.entity_id}, cluster),
        "put webhook/": Write({"url": HOOKS}),
    }


def outside_projects(at):
    new = {"new_password1": f"{PASSWORD}!", "new_password2": f"{PASSWORD}!"}
    return {
        "post sign-in/": Write(guard=Guard.SESSION),
        "post sign-out/": Write(guard=Guard.SESSION),
        "post password/forgot/": Write(guard=Guard.SESSION),
        "post password/<uidb64>/<token>/": once(new, at.password_link),
        "post password/": once({"old_password": PASSWORD, **new}),
        "post ": adds({"name": "Another"}),
        "post tokens/": adds({"name": "Another"}),
        "post tokens/<token_id>/revoke/": once(on="/tokens/"),
        "post accounts/": once({"username": "new"}),
        "post accounts/<user_id>/": Write({"email": "curator@example.test"}),
        "post api/v1/projects/": adds({"name": "Another"}),
        "post api/v1/resolutions/": adds({"files": file("name\nAda\n")}),
        "post api/v1/password/": once({"old_password": PASSWORD, "new_password": f"{PASSWORD}!"}),
        "post api/v1/tokens/": adds({"name": "Another"}),
        "delete api/v1/tokens/<token_id>/": once(),
        "post api/v1/accounts/": once({"username": "new"}),
        "patch api/v1/accounts/<user_id>/": Write({"is_admin": True}, version=at.account_version),
        "post api/v1/accounts/<user_id>/password-link/": adds(),
        "post api/v1/jobs/<job_id>/cancel/": once(after=[("post", "cleanings/")]),
    }


def writes(at):
    """By method and path."""
    found = {("post", f"projects/<project_id>/{path}"): x for path, x in pages(at).items()}
    for prefix, table in (("api/v1/projects/<project_id>/", routes), ("", outside_projects)):
        for name, write in table(at).items():
            method, path = name.split(" ")
            found[method, prefix + path] = write
    return found
