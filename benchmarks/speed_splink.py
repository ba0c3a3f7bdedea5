"""Runs splink on the generated customers, with cleaning, keys and a model written for them."""

import argparse
import logging
import sys
from pathlib import Path
from typing import Any

import duckdb
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

COLUMNS = ["id", "given", "surname", "email", "phone", "address", "city", "zip", "dob"]
_CLEANED = """
    SELECT row_number() OVER () AS unique_id, parse_filename(filename, true) AS source, id,
        lower(given) AS given, lower(surname) AS surname,
        nullif(lower(email), 'noemail@example.com') AS email,
        nullif(right(regexp_replace(phone, '[^0-9]', '', 'g'), 10), '5555555555') AS phone,
        regexp_replace(lower(address), ' [a-z]+$', '') AS address, zip,
        nullif(try_strptime(dob, ['%Y-%m-%d', '%m/%d/%Y'])::DATE, '1900-01-01')::VARCHAR AS dob
    FROM read_csv($files, header = true, names = $columns, all_varchar = true, filename = true)
"""
_KEYS = [
    block_on("email"),
    block_on("phone", "substr(given, 1, 1)"),
    block_on("phone", "surname"),
    block_on("dob", "surname"),
    block_on("dob", "zip"),
    block_on("address", "zip"),
    block_on("given", "surname", "zip"),
]


def say(stage: str) -> None:
    print(f"{stage}…", file=sys.stderr, flush=True)


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("files", nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--threshold", type=float, default=0.99999, help="the best of those tried")
    return parser.parse_args()


def clusters_of(people: Any, threshold: float) -> Any:
    """Trains the model on a registered table of cleaned records, and clusters them."""
    logging.disable(logging.WARNING)
    settings = SettingsCreator(
        link_type="dedupe_only",
        blocking_rules_to_generate_predictions=_KEYS,
        comparisons=[
            cl.NameComparison("given"),
            cl.NameComparison("surname"),
            cl.LevenshteinAtThresholds("dob", [1, 2]),
            cl.EmailComparison("email"),
            cl.LevenshteinAtThresholds("phone", 2),
            cl.LevenshteinAtThresholds("address", 2),
            cl.ExactMatch("zip"),
        ],
        retain_matching_columns=False,
    )
    linker = Linker(people, settings)

    say("Training")
    training = linker.training
    training.estimate_probability_two_random_records_match([block_on("email")], recall=0.55)
    training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    training.estimate_parameters_using_expectation_maximisation(block_on("email"))
    training.estimate_parameters_using_expectation_maximisation(block_on("dob", "given", "surname"))
    say("Blocking and scoring")
    scored = linker.inference.predict(threshold_match_probability=threshold)
    say("Clustering")
    return linker.clustering.cluster_pairwise_predictions_at_threshold(scored, threshold)


def main() -> None:
    options = parse_options(argparse.ArgumentParser(description=__doc__))
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    connection.execute(
        f"CREATE TABLE people AS {_CLEANED}", {"files": options.files, "columns": COLUMNS}
    )
    clusters = clusters_of(DuckDBAPI(connection).register("people"), options.threshold)
    say("Writing")
    options.out.mkdir(parents=True, exist_ok=True)
    named = clusters.as_duckdbpyrelation().select("source, id, cluster_id AS entity_id")
    named.write_csv(str(options.out / "clusters.csv"))


if __name__ == "__main__":
    main()
