from labeling.pairs import queries
from labeling.pairs.inputs import NewAssignment, TeamSettings
from labeling.pairs.services.questions import assign_pairs
from labeling.pairs.services.team import set_team
from labeling.pairs.subjects import saved_team
from mastering.projects.routes import ProjectRoute
from mastering.projects.shapes import Created, Output


class AssignedOut(Output):
    assigned: int


class TeamOut(Output):
    guidelines: str
    overlap: int
    opinions: int


class Assignments(ProjectRoute):
    def post(self, body: NewAssignment) -> Created[AssignedOut]:
        pairs = dict.fromkeys(each.pair for each in body.pairs)
        return AssignedOut(assigned=assign_pairs(self.member, body.username, pairs))


class TeamDetail(ProjectRoute):
    subject = saved_team

    def get(self) -> TeamOut:
        """Gives the team's settings. Every member may read the guidelines, as at the desk."""
        return TeamOut.of(queries.team_of(self.project))

    def put(self, body: TeamSettings) -> TeamOut:
        set_team(self.member, **vars(body))
        return self.get()
