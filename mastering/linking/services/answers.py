from django.db import transaction
from django.shortcuts import get_object_or_404

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.pairing.attributes import choices
from mastering.linking.inputs import NewLinkAnswer
from mastering.linking.models import LinkAnswer, MasterList
from mastering.linking.queries import NO_LIST, answers_of, key_of
from mastering.linking.queries.finding import first_key
from mastering.linking.services.matching import match_again
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.projects.versions import StaleError


@transaction.atomic
def give_answer(member: Member, new: NewLinkAnswer) -> LinkAnswer:
    """Refuses to overrule an answer that the person has not seen."""
    member.project.lock()
    _check(member, new)
    key, rejected = key_of(new.values), [] if new.match_id else sorted(new.rejected or ())
    if earlier := answers_of(member.project).filter(key=key).first():
        if (earlier.match_id, earlier.rejected) == (new.match_id, rejected):
            return earlier
        if earlier.pk != new.replaces:
            raise StaleError(
                f"Nothing was done, because {earlier.user.username} has answered this otherwise. "
                f"Take back answer {earlier.pk} first."
            )
        _take_back(member, earlier)
    answer = LinkAnswer.objects.create(
        project=member.project,
        user=member.user,
        values=new.values,
        key=key,
        first_key=first_key(next(text for texts in new.values.values() for text in texts)),
        match_id=new.match_id,
        rejected=rejected,
    )
    audit(member, "link answered", answer=answer.pk)
    match_again(member)
    return answer


@transaction.atomic
def take_back(member: Member, answer_id: int) -> LinkAnswer:
    member.project.lock()
    answer = get_object_or_404(LinkAnswer, project=member.project, pk=answer_id)
    if not answer.in_force:
        raise StaleError("That answer has been taken back already.")
    _take_back(member, answer)
    match_again(member)
    return answer


def _take_back(member: Member, answer: LinkAnswer) -> None:
    if answer.user != member.user:
        member.require(Role.VERIFIER)
    answer.in_force = False
    answer.save(update_fields=["in_force"])
    audit(member, "link answer taken back", answer=answer.pk)


def _check(member: Member, new: NewLinkAnswer) -> None:
    listed = MasterList.current(member.project)
    if listed is None:
        raise InputError(NO_LIST)
    if not any(new.values.values()):
        raise InputError("An answer needs at least one of the row's values.")
    for name in new.values.keys() - choices(listed.reference.schema).keys():
        raise InputError(f"The list has no column {quoted(name)}.")
    if new.match_id and listed.reference.rows_of([new.match_id])[0] < 0:
        raise InputError(f"The list has no id {quoted(new.match_id)}.")
