"""Measures a generated donor file's merge list, and its employers' links to contract winners.

Nothing is labelled. Figures are of the rows and links of all seeds together.
"""

import argparse
from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Any

import pyarrow as pa
from markdown_table import head, row

import samewise
from benchmarks.evaluation.donors import Donors, generate_donors

_METHODS: dict[str, dict[str, Any]] = {
    "Default": {},
    "Consumer rules": {"graded_rules": "consumer"},
}


def resolved(sources: Mapping[str, pa.Table], **options: Any) -> samewise.Result:
    return samewise.resolve(sources, id_column="id", progress=False, **options)


def merges(made: Donors, result: samewise.Result) -> Counter[str]:
    """Counts the donors' rows on the merge list, the right ones, and those that it should have."""
    entity_of = {key: donor.entity for key, donor in made.truth.items()}
    listed = [
        entity_of[each["keep_id"]] == entity_of[each["drop_id"]]
        for each in result.merge_list.to_pylist()
        if each["keep_source"] == each["drop_source"] == "donors"
    ]
    real = len(entity_of) - len({*entity_of.values()})
    return Counter(found=len(listed), right=sum(listed), real=real)


def links(made: Donors, result: samewise.Result) -> Counter[str]:
    """Counts links, each of which is a donor's row and a contract that the employer won."""
    ids = {(x["source"], x["id"]): x["entity_id"] for x in result.clusters.to_pylist()}
    counts = Counter[str]()
    for (key, donor), (contract, firm) in product(
        made.truth.items(), made.entity_of_winner.items()
    ):
        found = ids.get(("donors: employer", key)) == ids["winners", contract]
        real = donor.employer == firm
        counts.update(found=found, real=real, right=found and real)
    return counts


def figures(counts: Counter[str]) -> list[str]:
    shares = (counts["right"] / max(counts[whole], 1) for whole in ("found", "real"))
    return [f"{counts['real']:,}", *(f"{each:.3f}" for each in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--households", type=int, default=1_000, help="in each file")
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13, 14])
    options = parser.parse_args()
    totals: dict[tuple[str, str], Counter[str]] = {}
    for seed, (names, is_one) in product(options.seeds, [("in parts", False), ("whole", True)]):
        made = generate_donors(options.households, seed, one_name_column=is_one)
        found = {
            f"Merge list, {method.lower()}": merges(made, resolved({"donors": made.donors}, **how))
            for method, how in _METHODS.items()
        }
        both = resolved({"donors": made.donors, "winners": made.winners}, party="donors:employer")
        found["Links from employers to winners"] = links(made, both)
        found["Merge list of the donors in that run"] = merges(made, both)
        for measure, counts in found.items():
            totals.setdefault((measure, names), Counter()).update(counts)
    print(head(["Measure", "Names"], ["True", "Precision", "Recall"]))
    for words, counts in totals.items():
        print(row([*words, *figures(counts)]))


if __name__ == "__main__":
    main()
