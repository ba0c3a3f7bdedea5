"""Several people work at once, from pages that go stale, and send some of their forms twice."""

from collections import defaultdict
from itertools import count
from typing import NamedTuple

import pytest
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from labeling.pairs import queries
from labeling.pairs.life import MOVES, Move, State
from labeling.pairs.models import Answer, Label, Question, Skip, pair_from
from labeling.pairs.services.moves import opinions_wanted
from labeling.pairs.standing import standings
from labeling.training.jobs import rank_questions
from mastering.projects.models import Role
from mastering.projects.services.accounts import create_user
from mastering.projects.services.projects import create_project, set_member
from tests.app.people import Person, pair_form, pair_query, record_json

PAIRS = [pair_from(["p", str(x), "p", str(y)]) for x in range(1, 5) for y in range(x + 1, 5)]
ROLES = {"ann": Role.CURATOR, "bo": Role.CURATOR, "vi": Role.VERIFIER, "wu": Role.VERIFIER}

anyone, verifiers = st.sampled_from([*ROLES]), st.sampled_from(["vi", "wu"])
verdicts = st.sampled_from(["match", "distinct", "unsure"])
sendings = st.sampled_from([1, 1, 2])
# Of the pages that a person has had open, counted from the newest.
ages = st.sampled_from([None, None, 0, 1, 3])


class Opened(NamedTuple):
    context: dict
    said: dict
    """What was in force on each pair when the page was drawn."""


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        member = create_project(create_user("manager", None), "Customers")
        self.project, self.manager = member.project, Person(member.user, member.project)
        self.manager.upload(
            "p", "name,city\nAnn Lee,Oslo\nAnn Lea,Oslo\nAnne Lee,Oslo\nBo Lee,Oslo"
        )
        self.manager.job("blocking-model/suggest/")
        self.manager.job("pair-runs/")
        self.people = {name: self.join(name, role) for name, role in ROLES.items()}
        self.present = set(ROLES)
        self.pages, self.sent, self.ids = defaultdict(list), [], count()
        self.seen_for = {}  # by label: what its author saw
        self.extra = defaultdict(set)  # by pair: who was assigned it, or answered it unasked
        self.touched = set()

    def join(self, name, role):
        user = set_member(self.manager.member, create_user(name, None).username, role).user
        return Person(user, self.project)

    @initialize(overlap=st.sampled_from([0, 50, 100]), opinions=st.integers(2, 3))
    def set_the_overlap(self, overlap, opinions):
        self.manager.call("put", "team/", {"overlap": overlap, "opinions": opinions})
        team = queries.team_of(self.project)
        self.wanted = {pair: opinions_wanted(self.project, team, pair) for pair in PAIRS}

    # What is stored

    def said(self):
        found = {pair: {} for pair in PAIRS}
        for each in queries.answers(self.project).select_related("user"):
            found[each.pair][each.user.username] = each.verdict, each.comment
        for each in queries.settled(self.project):
            found[each.pair]["label"] = each.pk
        return found

    def states(self):
        found = standings(self.project, PAIRS)
        return {
            (name, pair): found[pair].state_of(self.people[name].user.pk)
            for name in self.present
            for pair in PAIRS
        }

    def rows(self):
        return [[*each.objects.order_by("pk").values()] for each in (Answer, Label, Skip)]

    # What people do

    def page(self, name, path, age):
        """A page that the person has open, which is drawn now if it has no age."""
        pages = self.pages[name, path]
        if name in self.present and (age is None or not pages):
            context = self.people[name].page(path).context_data
            pages.insert(0, Opened(context, self.said()))
        return pages[min(age or 0, len(pages) - 1)] if pages else None

    def post(self, name, route, form):
        self.people[name].browser.cookies.pop("messages", None)
        self.people[name].browser.post(f"/projects/{self.project.pk}/{route}", form)

    def send(self, name, route, form, times, moves):
        """Returns the labels that it put in force, with what was said of their pairs before."""
        said, states, stored = self.said(), self.states(), self.rows()
        form = {**form, "submission": next(self.ids)}
        self.post(name, route, form)
        allowed = set().union(*(MOVES[each] for each in (*moves, Move.RELEASE)))
        for who, state in self.states().items():
            assert state is states[who] or (states[who], state) in allowed, (
                who,
                states[who],
                state,
            )
        done = self.rows()
        if done != stored:
            assert name in self.present
            self.sent.append((name, route, form))
        for _ in range(1, times):
            self.post(name, route, form)
            assert self.rows() == done
        now = queries.settled(self.project)
        return [(x, said[x.pair]) for x in now if said[x.pair].get("label") != x.pk]

    def answer_card(self, name, opened, place, verdict, times):
        cards = opened.context["cards"] if opened else []
        if place >= len(cards):
            return
        card, comment = cards[place], f"comment {next(self.ids)}"
        pair, before = card.shown.pair, self.said()[card.shown.pair].get(name)
        was_unasked = self.states().get((name, pair)) in (State.UNASKED, State.SKIPPED)
        form = {**pair_form(pair), "verdict": verdict, "version": card.version, "comment": comment}
        moves = [Move.SKIP] if verdict == "skip" else [Move.ANSWER, Move.CHANGE]
        assert not self.send(name, "label/answer/", form, times, moves)
        if self.states().get((name, pair)) in (State.ANSWERED, State.SKIPPED):
            self.touched.add(pair)
        if (after := self.said()[pair].get(name)) != before:
            assert (before, after) == (opened.said[pair].get(name), (verdict, comment))
            self.extra[pair] |= {name} if was_unasked else set()

    @rule(name=anyone, age=ages, place=st.integers(0, 1), verdict=verdicts, times=sendings)
    def answer(self, name, age, place, verdict, times):
        self.answer_card(name, self.page(name, "label/update/", age), place, verdict, times)

    @rule(name=anyone, age=ages, times=sendings)
    def skip(self, name, age, times):
        self.answer_card(name, self.page(name, "label/update/", age), 0, "skip", times)

    @precondition(lambda self: self.touched)
    @rule(data=st.data(), age=ages, verdict=verdicts, times=sendings)
    def change(self, data, age, verdict, times):
        given = [(x, pair) for pair, said in self.said().items() for x in said if x in ROLES]
        if given:
            name, pair = data.draw(st.sampled_from(given))
            opened = self.page(name, f"label/?{pair_query(pair)}", age)
            self.answer_card(name, opened, 0, verdict, times)

    @precondition(lambda self: self.touched)
    @rule(
        name=verifiers,
        age=ages,
        verdict=st.sampled_from(["confirm", "confirm", "return", "return", "overturn", "distinct"]),
        ticks=st.integers(0, 3),
        times=sendings,
    )
    def verify_or_return(self, name, age, verdict, ticks, times):
        """With no ticks, on the pair that is shown."""
        if not (opened := self.page(name, "verify/", age)) or not opened.context["states"]:
            return
        shown = opened.context["states"][: ticks or 1]
        route, form = "verify/ticked/", {"chosen": [each.choice for each in shown]}
        if not ticks:
            verdict = verdict if verdict == "return" else shown[0].agreed or "distinct"
            route, form = "verify/label/", {**pair_form(shown[0].pair), "version": shown[0].version}
        before, move = self.said(), Move.RETURN if verdict == "return" else Move.VERIFY
        made = self.send(name, route, {**form, "verdict": verdict, "page": "queue"}, times, [move])
        for pair, said in self.said().items():
            if said != before[pair]:
                assert pair in [each.pair for each in shown]
                assert before[pair] == opened.said[pair]
        for label, _ in made:
            self.seen_for[label.pk] = opened.said[label.pair]
            if verdict == "confirm":
                waited = [x for each in shown if each.pair == label.pair for x in each.answers]
                assert {x.verdict for x in waited if not x.settled_by_id} == {label.verdict}

    @precondition(lambda self: self.sent)
    @rule(
        data=st.data(),
        age=ages,
        moves=st.sampled_from([[Move.UNDO], [Move.UNDO, Move.REDO], [Move.REDO], [Move.UNDO] * 2]),
        times=sendings,
    )
    def undo_or_redo(self, data, age, moves, times):
        name, route, _ = data.draw(st.sampled_from(self.sent[-4:]))
        path = "label/update/" if route == "label/answer/" else "verify/"
        route = route if path == "label/update/" else "verify/undo/"
        for move in moves:
            if (opened := self.page(name, path, age)) and (offer := opened.context["offers"][move]):
                states = self.states()
                for label, said in self.send(name, route, {move.value: offer.key}, times, [move]):
                    assert move is Move.UNDO or said == self.seen_for[label.pk]
                for pair in PAIRS if move is Move.REDO else ():
                    if states.get((name, pair)) is State.UNASKED and name in self.said()[pair]:
                        self.extra[pair].add(name)

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def send_an_old_form_again(self, data):
        stored = self.rows()
        self.post(*data.draw(st.sampled_from(self.sent)))
        assert self.rows() == stored

    @rule(name=anyone, pair=st.sampled_from(PAIRS))
    def assign(self, name, pair):
        pairs = [{"left": record_json(pair.left), "right": record_json(pair.right)}]
        reply = self.manager.call("post", "assignments/", {"username": name, "pairs": pairs})
        if reply.json().get("assigned"):
            assert self.states()[name, pair] in (State.ASSIGNED, State.RETURNED)
            self.extra[pair].add(name)
            self.touched.add(pair)

    @precondition(lambda self: len(self.sent) > 3 * (len(ROLES) - len(self.present)))
    @rule(name=anyone)
    def remove_a_member_or_add_them_again(self, name):
        if name in self.present:
            self.manager.call("delete", f"members/{self.people[name].member.pk}/")
        else:
            set_member(self.manager.member, name, ROLES[name])
        self.present ^= {name}

    @precondition(lambda self: self.sent)
    @rule(learns=st.booleans())
    def time_passes(self, learns=False):
        Question.objects.exclude(leased_to=None).update(leased_until=timezone.now())
        if learns:
            rank_questions(self.project.pk)

    # What must hold

    @invariant()
    def no_pair_is_open_beyond_its_overlap(self):
        asked = defaultdict(list)
        for each in queries.open_questions(self.project).select_related("for_user"):
            asked[each.pair].append(each.for_user and each.for_user.username)
        for pair, said in self.said().items():
            involved = [*asked[pair], *(name for name in said if name != "label")]
            assert len(involved) == len(set(involved)), pair
            if None in involved:
                assert "label" not in said
                assert len(involved) <= self.wanted[pair], (pair, involved)
            assert len(set(involved) - self.extra[pair]) <= self.wanted[pair], (pair, involved)

    @invariant()
    def no_question_is_lost(self):
        asked = {each.pair for each in queries.open_questions(self.project)}
        for pair, said in self.said().items():
            if pair in self.touched and "label" not in said and len(said) < self.wanted[pair]:
                assert pair in asked

    @invariant()
    def every_label_is_one_that_its_author_saw(self):
        assert {*Label.objects.values_list("pk", flat=True)} == self.seen_for.keys()

    def teardown(self):
        """Nor does any wait for ever: once all have answered, no pair lacks an opinion."""
        if not self.touched:
            return
        self.time_passes()
        newcomers = [self.join(f"new{number}", Role.CURATOR) for number in range(3)]
        for person in [*(self.people[name] for name in sorted(self.present)), *newcomers]:
            while pair := person.question():
                assert person.answer(pair, "unsure").status_code == 201
        for pair, said in self.said().items():
            assert "label" in said or len(said) >= self.wanted[pair], (pair, said)


@pytest.mark.slow
def test_no_question_is_lost_or_asked_too_often_and_no_label_is_given_unseen(run_machine):
    run_machine(Team, examples=5, steps=50)
