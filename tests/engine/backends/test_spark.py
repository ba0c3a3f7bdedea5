"""On a real Spark cluster of two executors, each in a process of its own."""

import psutil
import pytest

from mastering.site import resolve_outputs
from tests.engine.backends.test_same_results import EVERY_FEATURE

pytestmark = pytest.mark.slow

ON_SPARK = " --engine spark --spark-master local-cluster[2,1,1024]"
DECIDED = "--id-column id --decisions decisions.json"


@pytest.mark.long
def test_neighbours_and_tokens_give_the_embedded_engines_results(town_folder, written):
    arguments = f"{DECIDED} --no-golden"
    assert written(town_folder, arguments + ON_SPARK) == written(town_folder, arguments)


@pytest.mark.long
def test_keys_give_them_too_though_an_executor_is_killed(
    town_folder, written, as_if_large, monkeypatch, tmp_path
):
    arguments = f"{DECIDED} --config settings.yaml"
    expected, killed = written(town_folder, arguments), []

    def kill_at_learning(_, stage, done):
        if stage == "Learning" and not killed:
            ours = (x for x in psutil.Process().children(recursive=True) if x.name() == "java")
            killed.extend(
                x for x in ours if "CoarseGrainedExecutorBackend" in " ".join(x.cmdline())
            )
            killed[0].kill()

    monkeypatch.setattr(resolve_outputs.StagePrinter, "__call__", kill_at_learning)
    assert written(town_folder, arguments + ON_SPARK) == expected
    assert len(killed) == 2
    assert "Lost executor" in (tmp_path / "out/spark.log").read_text()
    assert not psutil.wait_procs(killed, timeout=20)[1]


def test_so_does_every_feature_at_once(town_folder, written, as_if_large):
    arguments = f"{EVERY_FEATURE} --groups consumer"
    on_spark = written(town_folder, f"{arguments} --engine spark --spark-master local[2]")
    assert on_spark == written(town_folder, arguments)


def test_a_refusal_in_an_executor_is_one_line(tmp_path, written):
    (tmp_path / "a.csv").write_text("id,name\n1,Ann\n1,Bo\n")
    with pytest.raises(SystemExit, match=r"^samewise: .*An earlier row's id is repeated.*$"):
        written(tmp_path, "--id-column id --engine spark --spark-master local[1]")


def test_a_master_that_spark_refuses_is_one_line(town_folder, written):
    with pytest.raises(SystemExit, match=r"^samewise: Spark did not start on .*1024 MiB.*$"):
        written(town_folder, "--engine spark --spark-master local-cluster[1,1,100]")
