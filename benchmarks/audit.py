"""Measures how often a blind audit's intervals hold the truth, with simulated answers.

The true recall is over all true pairs, also those that the audit cannot see.
"""

import argparse
from statistics import median

import data_sets

from benchmarks.evaluation import steps
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.evaluation.audit import audit_findings, draw_audit


def measure(data: data_sets.DataSet, size: int, audits: int) -> list[str]:
    blocking = steps.suggest_blocking(data.index)
    candidates = steps.find_candidates(data.index, blocking, 0)
    matches = steps.resolve(candidates, Decisions({}), 0)
    records, cluster_of = candidates.records, matches.clustering.cluster_of
    entity_of = data.entity_of
    truth = [entity_of[records.ref(row)] for row in range(len(records))]
    findings = []
    for seed in range(audits):
        strata = draw_audit(records, *matches.with_linked, cluster_of, size, seed)
        asked = (pair for stratum in strata for pair in stratum.sample)
        answers = {
            pair: Verdict.MATCH
            if entity_of[pair.left] == entity_of[pair.right]
            else Verdict.DISTINCT
            for pair in asked
        }
        findings.append(audit_findings(strata, answers))
    cells = []
    actual = pairwise_accuracy(cluster_of.tolist(), truth)[:2]
    for value, figures in zip(actual, zip(*findings, strict=True), strict=True):
        held = sum(each.low - 1e-9 <= value <= each.high + 1e-9 for each in figures)
        low, high = (median(each[end] for each in figures) for end in (1, 2))
        cells += [f"{value:.3f}", f"{held / audits:.0%}", f"{low:.2f} to {high:.2f}"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=[*data_sets.folders()])
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--audits", type=int, default=100)
    options = parser.parse_args()
    print("| Set | Precision | Held | Median interval | Recall | Held | Median interval |")
    print("|---|" + "--:|" * 6)
    for name in options.sets:
        cells = measure(data_sets.load(name), options.size, options.audits)
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
