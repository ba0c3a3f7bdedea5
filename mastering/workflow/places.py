"""Lists the five places of a project, and the sections of each.

The side bar is drawn from this table.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple

from mastering.linking.models import MasterList
from mastering.projects.models import Member, Role
from mastering.sources.queries import sources_of
from mastering.workflow.queries.stages import Stage, Status


class Use(Flag):
    """Says what a project is used for.

    A section shows in the projects that have all of its uses.
    """

    ANY = 0
    DUPLICATES = auto()
    MASTER_LIST = auto()
    TEAM = auto()
    ALONE = auto()


@dataclass(frozen=True)
class Section:
    title: str
    page: str
    role: Role
    addresses: tuple[str, ...]
    """Its pages' addresses start with one of these, after /projects/<id>/. The longest wins."""
    use: Use = Use.DUPLICATES
    stage: str = ""
    """The section shows the state of the stage with this title."""


_CURATOR, _VERIFIER, _MANAGER = Role.CURATOR, Role.VERIFIER, Role.MANAGER
_TEAM, _ALONE, _LIST = Use.DUPLICATES | Use.TEAM, Use.DUPLICATES | Use.ALONE, Use.MASTER_LIST

# A place opens on the first of its sections that the member may see.
PLACES = {
    "Data": [
        Section("Files", "sources", _MANAGER, ("sources/",), stage="Sources"),
        Section("Columns", "columns", _MANAGER, ("columns/", "attributes/")),
        Section("Cleaning", "cleaning", _MANAGER, ("cleaning/",), stage="Cleaning"),
        Section("Refresh and erase", "refreshes", _MANAGER, ("upkeep/",)),
        Section("List and file", "link-files", _MANAGER, ("links/files/",), _LIST),
        Section("Erase", "erasure", _MANAGER, ("upkeep/erasure/",), _LIST),
    ],
    "Match": [
        Section("Pairs and estimate", "blocking", _MANAGER, ("blocking/",), stage="Blocking"),
        Section("Rules and threshold", "rules", _MANAGER, ("clustering/rules/",)),
        Section("Graded rules", "graded-rules", _MANAGER, ("clustering/graded/",)),
        Section("Comparisons", "comparisons", _MANAGER, ("clustering/comparisons/",)),
        Section("What was learnt", "model", _VERIFIER, ("clustering/model/",)),
        Section("Earlier runs", "runs", _VERIFIER, ("clustering/runs/",)),
        Section("All steps", "overview", _VERIFIER, ("overview/",)),
    ],
    "Review": [
        Section("Questions", "desk", _CURATOR, ("label/",), stage="Label"),
        Section("Verify answers", "verification-queue", _VERIFIER, ("verify/",), _TEAM, "Verify"),
        Section("Your answers", "pairs", _VERIFIER, ("verify/",), _ALONE),
        Section("Groups", "clusters", _VERIFIER, ("clusters/", "clustering/")),
        Section("Inbox", "inbox", _VERIFIER, ("inbox/",)),
        Section("Blind audit", "audits", _MANAGER, ("dashboard/audits/",)),
        Section("Progress", "dashboard", _MANAGER, ("dashboard/",)),
        Section("Doubtful rows", "link-question", _CURATOR, ("links/question/",), _LIST),
        Section("Answered rows", "link-answers", _CURATOR, ("links/answers/",), _LIST),
    ],
    "Results": [
        Section("Summary", "results", _CURATOR, ("results/",), stage="Clusters"),
        Section("Downloads", "downloads", _CURATOR, ("downloads/",)),
        Section("Golden records", "golden-warnings", _VERIFIER, ("golden/",)),
        Section("Merge list", "merge-list", _VERIFIER, ("merge-list/",)),
        Section("Look up", "look-up", _VERIFIER, ("look-up/",)),
        Section("Publish", "publications", _MANAGER, ("publish/",), stage="Publish"),
        Section("Matched rows", "links", _CURATOR, ("links/",), _LIST),
        Section("OpenRefine and API", "link-connect", _CURATOR, ("links/connect/",), _LIST),
    ],
    "Settings": [
        Section("Name", "project-name", _MANAGER, ("name/",), Use.ANY),
        Section("Members", "members", _MANAGER, ("members/",), Use.TEAM),
        Section("Invite people", "members", _MANAGER, ("members/",), Use.ALONE),
        Section("Team guidelines", "team", _MANAGER, ("dashboard/team/",), _TEAM),
        Section("Settings file", "settings-file", _MANAGER, ("settings/",)),
        Section("New project from this one", "copy-project", _MANAGER, ("copy/",)),
        Section("Engine", "engine", _MANAGER, ("engine/",)),
        Section("Activity log", "audit-log", _MANAGER, ("log/",), Use.ANY),
        Section("Archive or delete", "archive", _MANAGER, ("archive/",), Use.ANY),
    ],
}


class ShownSection(NamedTuple):
    title: str
    page: str
    stage: Stage | None
    is_current: bool

    @property
    def summary(self) -> str:
        """Gives its stage's figure. A stage that has yet to count anything has none to show."""
        stage = self.stage
        is_blank = not stage or (stage.status is not Status.DONE and stage.summary.startswith("0 "))
        return stage.summary if stage and not is_blank else ""


class Place(NamedTuple):
    title: str
    sections: list[ShownSection]

    @property
    def is_current(self) -> bool:
        return any(each.is_current for each in self.sections)

    @property
    def summary(self) -> str:
        """Gives the figure of its first section, such as the number of pairs."""
        first = self.sections[0]
        return first.summary if first.stage and first.stage.is_needed else ""

    @property
    def is_running(self) -> bool:
        return any(x.stage and x.stage.status is Status.RUNNING for x in self.sections)


def places_for(member: Member, stages: list[Stage], address: str) -> Iterator[Place]:
    """Gives the places that this member may open, with the section of this address marked."""
    use, stage_called = _use_of(member, address), {each.title: each for each in stages}
    allowed = {
        title: [each for each in sections if member.has(each.role) and each.use in use]
        for title, sections in PLACES.items()
    }
    fitting = [
        (len(start), section)
        for sections in allowed.values()
        for section in sections
        for start in section.addresses
        if address.startswith(start)
    ]
    _, current = max(fitting, key=lambda each: each[0], default=(0, None))
    for title, sections in allowed.items():
        if sections:
            shown = [
                ShownSection(x.title, x.page, stage_called.get(x.stage), x is current)
                for x in sections
            ]
            yield Place(title, shown)


def _use_of(member: Member, address: str) -> Use:
    use = Use.ALONE if member.works_alone else Use.TEAM
    if address.startswith("links/") or MasterList.current(member.project):
        use |= Use.MASTER_LIST
    if Use.MASTER_LIST not in use or sources_of(member.project).exists():
        use |= Use.DUPLICATES
    return use
