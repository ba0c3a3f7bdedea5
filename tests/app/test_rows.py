from mastering.projects.rows import execute


def test_a_statement_that_is_made_again_keeps_its_plan():
    answers = [execute("SELECT 1 + %s", [number]) for number in range(3)]

    assert answers == [[(1,)], [(2,)], [(3,)]]
    assert ("SELECT 1 + $1",) in execute("SELECT statement FROM pg_prepared_statements", [])
