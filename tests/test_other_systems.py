"""The commands that need no server use nothing that macOS or Windows lacks. This runs on Linux."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mastering.site.cli import main
from tests import as_elsewhere
from tests.engine.reading.packed import workbook, zipped

ROOT = Path(__file__).parents[1]
PEOPLE = [["id", "name", "city"], ["1", "Zoë Lee", "Köln"], ["2", "Bob Ray", "Łódź"]]
NOT_EVERYWHERE = re.compile(
    r"^\s*(import|from) (fcntl|resource|pwd|grp|termios|pty|posix)\b"
    r"|\bos(\.| import .*)(fork|register_at_fork|nice|killpg|setsid|sysconf|sched_|get[e]?[ug]id"
    r"|uname|mkfifo|statvfs|wait[34]|p(read|write)|posix_|getloadavg|memfd_|O_DIRECTORY|O_NOFOLLOW)"
    r"|\bsignal(\.| import .*)(SIG(?!INT|TERM|_)|alarm|pause|setitimer|pthread_)"
    r"""|["'](fork(server)?["']|/(proc|sys|dev|tmp)\b)|preexec_fn|pass_fds|MADV_|%-[dmH]""",
    re.MULTILINE,
)


def uses_in(path):
    return [f"{path}: {each[0]}" for each in NOT_EVERYWHERE.finditer(path.read_text("utf-8"))]


@pytest.mark.slow
def test_resolve_link_and_the_python_api_use_nothing_of_linux(tmp_path):
    (tmp_path / "people.csv").write_text("\n".join(map(",".join, PEOPLE)), "utf-8")
    sheet = workbook(S={f"A{number}": row for number, row in enumerate(PEOPLE, 1)})
    (tmp_path / "more.zip").write_bytes(zipped({"more.xlsx": sheet}))
    command = [sys.executable, "-X", "warn_default_encoding", ROOT / "tests/as_elsewhere.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    faults, loaded = json.loads(done.stdout)
    sources = {Path(x) for x in loaded if x.endswith(".py")}
    sources |= {*ROOT.glob("mastering/engine/**/*.py"), *ROOT.glob("mastering/engine/**/*.pyx")}
    assert faults + [use for path in sources for use in uses_in(path)] == []


def test_the_search_finds_what_the_server_uses():
    assert all(uses_in(ROOT / f"mastering/site/{x}.py") for x in ("serve", "backup", "worker"))


@pytest.mark.parametrize("system", ["darwin", "win32"])
@pytest.mark.parametrize("command", ["serve", "worker jobs", "token admin", "migrate"])
def test_the_server_names_the_alternative(monkeypatch, system, command):
    monkeypatch.setattr(sys, "argv", ["samewise", *command.split()])
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(SystemExit, match=r"needs Linux.*Docker.*samewise resolve"):
        main()


def test_the_watch_finds_a_file_that_is_renamed_while_open(tmp_path, monkeypatch):
    monkeypatch.setattr(as_elsewhere, "faults", [])
    with (tmp_path / "a").open("wb"):
        as_elsewhere.watch("os.rename", (tmp_path / "a", tmp_path / "b"))
    as_elsewhere.watch("os.remove", (tmp_path / "a",))
    assert as_elsewhere.faults == [f"os.rename of {tmp_path / 'a'}, which is open"]
