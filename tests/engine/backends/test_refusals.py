import socket
import subprocess
import sys
from pathlib import Path

import pytest

from mastering.engine.backends import disk, spark_context

SPARK = "--engine spark --spark-master"
REFUSED = {
    "too little memory": ("--memory-limit 100MB", "at least 1 GB"),
    "a master with no engine": ("--spark-master local", "goes with --engine spark"),
    "a bad master": (f"{SPARK} sprak://here", '"sprak://here" is not a Spark master'),
}


@pytest.mark.parametrize(("arguments", "message"), REFUSED.values(), ids=REFUSED)
def test_one_line_names_the_cause(town_folder, written, arguments, message):
    with pytest.raises(SystemExit, match=f"^samewise: .*{message}.*$"):
        written(town_folder, arguments)


def test_a_missing_extra(town_folder, written, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(SystemExit, match=r"^samewise: .*pip install 'samewise\[spark\]'$"):
        written(town_folder, "--engine spark")


def test_missing_java(town_folder, written, monkeypatch, tmp_path):
    monkeypatch.setattr(spark_context, "find_spec", lambda _: "installed")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"^samewise: Spark needs Java 17 or later.*PATH\.$"):
        written(town_folder, "--engine spark")


def test_a_master_that_does_not_answer(town_folder, written):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(SystemExit, match=r"^samewise: No Spark master answers at .*$"):
            written(town_folder, f"{SPARK} spark://127.0.0.1:{ours.getsockname()[1]}")


def test_work_that_cannot_be_split_is_refused_if_it_would_pass_the_limit(
    town_folder, written, monkeypatch, tmp_path
):
    monkeypatch.setattr(disk, "_BESIDE_THE_PARTITIONS", disk.LEAST_MEMORY - 1_000_000)
    monkeypatch.setattr(disk, "_PARTITION_MEMORY", (1, 800_000))
    clause = "{terms: [{kind: similar, attribute: address, threshold: 0.8}]}"
    (tmp_path / "s.yaml").write_text(f"format: 1\nblocking: {{clauses: [{clause}]}}")
    with pytest.raises(SystemExit, match=r"alike .* about 1\.\d GB\. Raise the memory limit\.$"):
        written(town_folder, f"--memory-limit 1GB --config {tmp_path / 's.yaml'}")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "flag"), [("", "--out"), ("--memory-limit 1GB", "--work-dir")]
)
def test_a_full_disk_is_named_and_nothing_is_left_on_it(town_folder, tmp_path, arguments, flag):
    program = f"{sys.executable} {Path(__file__).parents[3] / 'manage.py'} resolve"
    script = f"""mount -t tmpfs -o size=20k small "$0" || exit 99
        {program} crm.csv shop.csv --out "$0" {arguments}; ls -A "$0" """
    command = ["unshare", "-rm", "sh", "-c", script, tmp_path]
    done = subprocess.run(command, cwd=town_folder, capture_output=True, text=True)
    if done.returncode:
        pytest.skip("This machine allows no mount in a user namespace")
    assert done.stderr.endswith(f"{tmp_path} is full. Make room, or choose another {flag}.\n")
    assert (done.stdout, "Traceback" in done.stderr) == ("", False)
