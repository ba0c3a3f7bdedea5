from mastering.workflow.queries import stages

ASKING = "No answer is a match yet."


def label_stage(person):
    return next(x for x, _ in stages.stages(person.member) if x.title == "Label")


def test_until_a_label_is_a_match_the_app_asks_for_one(manager, with_pairs, customers, monkeypatch):
    monkeypatch.setattr(stages, "SUGGESTED_ANSWERS", 20)
    assert ASKING not in manager.page("label/").text
    one_each = [*{person: ref for ref, person in customers.person_of.items()}.values()]
    for pair in zip(one_each[:20], one_each[20:40], strict=True):
        manager.answer(pair, "distinct")
    manager.job("cluster-runs/")
    model = manager.page("clustering/model/").text
    assert "more answers add little" not in model
    assert "order=high" in model
    assert ASKING in manager.page("label/").text
    assert label_stage(manager).status == stages.Status.TO_DO

    last = {person: ref for ref, person in customers.person_of.items()}
    match = next((ref, last[x]) for ref, x in customers.person_of.items() if ref != last[x])
    manager.answer(match, "match")
    manager.job("cluster-runs/")
    assert "more answers add little" in manager.page("clustering/model/").text
    assert ASKING not in manager.page("label/").text
    assert label_stage(manager).status == stages.Status.DONE
