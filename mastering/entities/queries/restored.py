"""Describes an entity that a rollback has brought back, and that only the publication has."""

from typing import Any

from mastering.entities.models import Publication
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.ledger import is_restored, leads_to
from mastering.projects.sql import query_table


def restored_entity(clusters: Clusters, entity_id: str) -> dict[str, Any] | None:
    """Describes it as the API does any entity.

    `becomes` is where publishing again would make its id lead.
    """
    publication = Publication.current(clusters.run.project)
    if publication is None or not is_restored(clusters, entity_id):
        return None

    def rows(name: str) -> list[dict[str, Any]]:
        sql, path = "FROM file WHERE entity_id = ?", publication.folder / f"{name}.parquet"
        found: list[dict[str, Any]] = query_table(sql, [entity_id], file=path).to_pylist()
        return found

    records, lineage = rows("clusters"), [each for each in rows("lineage") if each["value"]]
    blank = dict.fromkeys(publication.records.value_columns, "")
    return {
        "entity_id": entity_id,
        "group_id": records[0].get("group_id"),
        "records": [*map(_record, records)],
        "golden": blank | {each["attribute"]: each["value"] for each in lineage},
        "lineage": {x["attribute"]: _line(x) for x in lineage},
        "publication": publication.number,
        "becomes": leads_to(clusters, entity_id),
    }


def _line(row: dict[str, Any]) -> dict[str, Any]:
    notes = {name: row.get(name) or "" for name in ("rule", "other_values", "warning")}
    return {"record": _record(row), **notes}


def _record(row: dict[str, Any]) -> dict[str, str] | None:
    return row["id"] and {"source": row["source"], "id": row["id"]}
