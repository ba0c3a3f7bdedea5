"""On a real Spark cluster of two executors, each in a process of its own."""

import socket
import time

import psutil
import pytest

from mastering.engine.backends.spark import on_spark
from mastering.engine.core.errors import InputError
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


def javas():
    return [x for x in psutil.Process().children(recursive=True) if x.name() == "java"]


def stop_if(is_cancelled):
    def check():
        if is_cancelled():
            raise TimeoutError

    return check


@pytest.mark.long
def test_executors_are_counted_have_room_for_python_and_are_given_back_on_cancel(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", "--conf spark.executor.cores=3 pyspark-shell")
    begun, check = tmp_path / "begun", stop_if((tmp_path / "begun").exists)
    with (  # noqa: PT012
        pytest.raises(TimeoutError),
        on_spark("local-cluster[1,3,1024]", tmp_path, task_memory=2**31, check=check) as spark,
    ):
        assert spark.at_once == 3
        assert spark.context.getConf().get("spark.executor.memoryOverhead") == f"{384 + 3 * 2048}m"
        assert len(running := javas()) == 2
        spark.distribute([1]).map(lambda _: (begun.touch(), time.sleep(3_600))).collect()
    assert not psutil.wait_procs(running, timeout=60)[1]


@pytest.mark.long
def test_a_cluster_that_gives_no_executor_is_not_waited_for(tmp_path, monkeypatch):
    too_large = "--conf spark.executor.cores=2 --conf spark.samewise.executorTimeout=30s"
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", f"{too_large} pyspark-shell")
    with (
        pytest.raises(InputError, match="no executor for 30 seconds"),
        on_spark("local-cluster[1,1,1024]", tmp_path),
    ):
        pass
    assert not javas()


@pytest.mark.long
def test_a_run_can_be_cancelled_while_the_master_is_silent(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", "--conf spark.ui.enabled=false pyspark-shell")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        master = f"spark://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(TimeoutError), on_spark(master, tmp_path, check=stop_if(lambda: True)):
            pass
    assert not javas()
