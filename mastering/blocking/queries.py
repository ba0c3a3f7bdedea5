from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from mastering.blocking.models import BlockingVersion, CarriedModel, Estimate, PairRun
from mastering.blocking.store import PAIRS_FILE, load_unsupervised
from mastering.engine.blocking.advice import estimate_advice, pairs_advice
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.engine.plan import Choice
from mastering.projects.fingerprints import DecisionDigests, Fingerprint, Input
from mastering.projects.models import Project
from mastering.sources.models import PreparedRun
from mastering.sources.queries import current_schema, records_fingerprint, sources_with_specs
from mastering.sources.queries.cleaning import BadValue, BadValueList

_BAD_VALUES_LOOKED_AT = 20
_BAD_VALUES_NAMED = 3
_RECENT = 50


def blocking_versions(project: Project) -> QuerySet[BlockingVersion]:
    related = BlockingVersion.objects.select_related("schema_version")
    return related.filter(project=project).order_by("number")


def current_blocking(project: Project) -> BlockingVersion | None:
    return blocking_versions(project).last()


def required_blocking(project: Project) -> BlockingVersion:
    version = current_blocking(project)
    if version is None:
        raise InputError("The project has no blocking model yet. Have one suggested first.")
    return version


def estimates(project: Project) -> QuerySet[Estimate]:
    """Gives the project's estimates, the newest first."""
    related = Estimate.objects.select_related("schema_version", "blocking_version")
    return related.filter(project=project).order_by("-pk")


def current_estimate(project: Project) -> Estimate | None:
    """Gives the current model's latest estimate, or else the latest of all.

    So a restored version has its own.
    """
    version = current_blocking(project)
    alike = estimates(project).filter(blocking_version__spec=version.spec if version else {})
    records = records_fingerprint(project)
    on_this_data = (each for each in alike[:_RECENT] if each.schema_version.fingerprint == records)
    return next(on_this_data, None) or alike.first() or estimates(project).first()


def advice_on_model(project: Project) -> list[str] | None:
    """Gives the warnings of the current model's and data's estimate, or None without one."""
    estimate = current_estimate(project)
    if estimate is None or estimate.blocked != _blocked(project):
        return None
    return [*estimate_advice(estimate.blocking_version.model, estimate.parsed)]


def plan_of(run: PairRun | None) -> list[Choice]:
    """Gives what the size and shape of the data decided for a run, with the reasons."""
    return load_unsupervised(run).plan.choices if run and run.is_upgraded else []


def advice_on_pairs(run: PairRun) -> list[str]:
    """Advises on a pair run that has just been made."""
    by_counts = pairs_advice(run.blocking_version.model, run.clause_counts, run.records.size)
    return advice_on_model(run.project) or [*by_counts]


def run_like(estimate: Estimate) -> PairRun | None:
    """Finds the latest run of the same model on the same data."""
    alike = PairRun.objects.filter(
        project=estimate.project_id,
        blocking_version__spec=estimate.blocking_version.spec,
        schema_version__rows=estimate.schema_version.rows,
    ).select_related("schema_version", "blocking_version")
    return next((each for each in alike.order_by("-pk") if each.blocked == estimate.blocked), None)


def estimate_fingerprint(project: Project) -> Fingerprint:
    """Gives the fingerprint that an estimate would get now.

    It also says which verified matches would be lost.
    """
    return _blocked(project) | {Input.MATCHES: DecisionDigests.of(project).matches}


def pairs_fingerprint(project: Project) -> Fingerprint:
    """Gives the fingerprint that a pair run would get now."""
    carried = model_to_start_from(project)
    own = {Input.FORMAT: str(PairRun.newest_format()), **(carried.inputs if carried else {})}
    return _blocked(project) | own


def carried_model(project: Project) -> CarriedModel | None:
    return CarriedModel.objects.filter(project=project, in_force=True).first()


def model_to_start_from(project: Project) -> CarriedModel | None:
    """Gives another project's model, unless the sources or attributes have outgrown it."""
    carried = carried_model(project)
    return carried if carried and not carried.why_unfit(current_schema(project)) else None


def why_pairs_are_stale(run: PairRun | None) -> str:
    return run.fingerprint.why_not(pairs_fingerprint(run.project)) if run else ""


def why_estimate_is_stale(estimate: Estimate | None) -> str:
    return estimate.fingerprint.why_not(estimate_fingerprint(estimate.project)) if estimate else ""


def _blocked(project: Project) -> Fingerprint:
    version = current_blocking(project)
    return records_fingerprint(project) | (version.inputs if version else {})


@dataclass(frozen=True)
class Difference:
    kept: list[str]
    removed: list[str]
    added: list[str]


def difference(before: BlockingModel, after: BlockingModel) -> Difference:
    old, new = (
        [
            *map(str, model.clauses),
            f"Identical records are {'grouped' if model.group_identical else 'not grouped'}",
            f"A budget of {model.pair_budget:,} pairs",
        ]
        for model in (before, after)
    )
    return Difference(
        kept=[line for line in new if line in old],
        removed=[line for line in old if line not in new],
        added=[line for line in new if line not in old],
    )


def mean_lengths(project: Project) -> dict[str, float]:
    """Gives each attribute's mean length, in the source where its values are longest."""
    lengths: dict[str, float] = defaultdict(float)
    for source, spec in sources_with_specs(project, current_schema(project)):
        of_column = dict(zip(source.columns, source.profiles, strict=True))
        for name, feed in spec.feeds.items():
            lengths[name] = max(lengths[name], *(of_column[x]["mean_length"] for x in feed.columns))
    return lengths


def fillers_left_out(prepared: PreparedRun, model: BlockingModel) -> list[BadValue]:
    """Gives the commonest bad values that would have made blocks, but for cleaning."""
    used = {term.attribute for clause in model.clauses for term in clause.terms}
    commonest = BadValueList(prepared)[:_BAD_VALUES_LOOKED_AT]
    return [x for x in commonest if x.attribute in used and x.records > 2][:_BAD_VALUES_NAMED]


def most_uncertain_pairs(run: PairRun, count: int) -> list[RefPair]:
    """Finds the most uncertain pairs, by the scores that needed no labels."""
    sql = "SELECT pair FROM file ORDER BY abs(score - 0.5), pair LIMIT ?"
    return run.records.pairs_at([key for (key,) in run.query(PAIRS_FILE, sql, [count])])


def clause_numbers(bits: int) -> list[int]:
    return [place + 1 for place in range(bits.bit_length()) if bits >> place & 1]
