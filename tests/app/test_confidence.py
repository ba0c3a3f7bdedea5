from labeling.clusters.queries.confidence import confidence_in
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.workflow.queries.results import Details
from tests.app.people import named


def by_record(person, column, file_name="clusters.csv"):
    return {named(row): row[column] for row in person.export(file_name)}


def test_confidence_follows_an_approval_at_once_and_a_publication_freezes_it(
    manager, with_clusters
):
    manager.job("publications/")
    clusters = Clusters(run_or_404(manager.project))
    entity_id, _, size, lowest = Details.of(clusters.run).least_sure[0]
    before, records = by_record(manager, "confidence"), manager.groups()[entity_id]
    assert confidence_in(clusters, [entity_id]) == {x: float(before[x]) for x in records}
    assert min(float(before[x]) for x in records) == lowest < 1
    (golden,) = (x for x in manager.export("golden.csv") if x["entity_id"] == entity_id)
    assert (golden["cluster_size"], golden["confidence"]) == (str(size), str(lowest))

    manager.call("post", f"clusters/{entity_id}/approval/")
    approved = by_record(manager, "cluster_approved")
    assert [x for x in approved if approved[x] == "true"] == records
    assert by_record(manager, "confidence") == before | dict.fromkeys(records, "1")
    assert by_record(manager, "confidence", "published/clusters.csv") == before


def test_a_pair_has_the_score_that_its_two_records_are_merged_by(manager, with_clusters):
    confidence = by_record(manager, "confidence")
    scores = {
        ((x["left_source"], x["left_id"]), (x["right_source"], x["right_id"])): x["score"]
        for x in manager.export("pairs.csv")
    }
    twos = [tuple(each) for each in manager.groups().values() if len(each) == 2]
    assert len({scores[pair] for pair in twos}) > 1
    assert [scores[pair] for pair in twos] == [confidence[left] for left, _ in twos]


def test_a_files_own_column_gives_its_name_up_alike_in_every_export(manager):
    manager.upload("p", "team,entity_id,confidence\nred,X1,high\nred,X1,high\n")
    manager.set_rules(matching={"method": "rules", "rules": ["team"]})
    manager.job("cluster-runs/")
    manager.job("publications/")
    for name in ("golden", "sources/p", "published/golden"):
        assert manager.export(f"{name}.csv")[0] == {
            "entity_id": "E0000001",
            "team": "red",
            "entity_id (in the file)": "X1",
            "confidence (in the file)": "high",
            "cluster_size": "2",
            "confidence": "1",
            "cluster_approved": "false",
        }
    manager.job("erasures/", {"source": "p", "id": "1"})
    assert manager.export("published/golden.csv")[0]["entity_id (in the file)"] == ""
