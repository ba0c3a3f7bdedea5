"""Runs `resolve`, `link` and the Python API, and lists what Windows would refuse or misread.

Start it with `-X warn_default_encoding`, in an empty folder.
"""

import json
import os
import sys
import warnings
from pathlib import Path

import psutil

OURS = ("samewise", "mastering", "labeling")
faults = []


def watch(event, arguments):
    """Windows can neither rename nor delete a file that is open or mapped."""
    if event not in ("os.rename", "os.remove", "shutil.rmtree"):
        return
    process = psutil.Process()
    held = [Path(each.path) for each in (*process.open_files(), *process.memory_maps())]
    for path in arguments[: 2 if event == "os.rename" else 1]:
        if any(each.is_relative_to(Path(os.fsdecode(path)).absolute()) for each in held):
            faults.append(f"{event} of {path}, which is open")


def command(line):
    from mastering.site.cli import main

    sys.argv = ["samewise", *line.split()]
    main()


def run():
    import samewise

    sys.addaudithook(watch)
    command("resolve people.csv more.zip --out out --id-column id --load-back --evidence")
    command("resolve people.csv --out out --memory-limit 1GB")
    command("link people.csv --to more.zip --out linked")
    assert len(samewise.resolve(["people.csv", "more.zip"], progress=False).clusters)


if __name__ == "__main__":
    warnings.filterwarnings("error", category=EncodingWarning, module="|".join(OURS))
    run()
    loaded = [each.__file__ for name, each in sys.modules.items() if name.startswith(OURS)]
    print(json.dumps([faults, loaded]))
