"""Runs Splink on Spark, with the cleaning, keys and model that speed_splink.py gives DuckDB."""

import argparse
import os
from tempfile import TemporaryDirectory

from pyarrow import csv
from pyspark.sql import SparkSession
from speed_splink import COLUMNS, clusters_of, parse_options, say
from splink import SparkAPI
from splink.backends.spark import similarity_jar_location

_CLEANED = r"""
    SELECT monotonically_increasing_id() AS unique_id,
        regexp_extract(input_file_name(), '([^/]+)[.]csv$') AS source, id,
        lower(given) AS given, lower(surname) AS surname,
        nullif(lower(email), 'noemail@example.com') AS email,
        nullif(right(regexp_replace(phone, '[^0-9]', ''), 10), '5555555555') AS phone,
        regexp_replace(lower(address), ' [a-z]+$', '') AS address, zip,
        nullif(string(date(coalesce(
            try_to_timestamp(dob, 'yyyy-MM-dd'), try_to_timestamp(dob, 'MM/dd/yyyy')
        ))), '1900-01-01') AS dob
    FROM written
"""
# Spark's own 200 partitions would make Splink slower on a few cores.
_PARTITIONS_A_CORE = 2
# Splink scores the pairs in a sixth of the partitions that it is given.
_REPARTITIONS_A_CORE = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--master", default="local[2]")
    options = parse_options(parser)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    with TemporaryDirectory() as scratch:
        settings = {
            "spark.jars": similarity_jar_location(),
            "spark.driver.memory": "4g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.warehouse.dir": scratch,
            "spark.sql.legacy.timeParserPolicy": "CORRECTED",
        }
        spark = SparkSession.builder.master(options.master).config(map=settings).getOrCreate()
        cores = spark.sparkContext.defaultParallelism
        spark.conf.set("spark.sql.shuffle.partitions", _PARTITIONS_A_CORE * cores)
        spark.sparkContext.setCheckpointDir(scratch)

        columns = ", ".join(f"{name} string" for name in COLUMNS)
        spark.read.csv(options.files, columns, header=True).createTempView("written")
        spark.sql(_CLEANED).write.parquet(f"{scratch}/people")
        api = SparkAPI(
            spark_session=spark, num_partitions_on_repartition=_REPARTITIONS_A_CORE * cores
        )
        people = api.register(spark.read.parquet(f"{scratch}/people"))
        clusters = clusters_of(people, options.threshold).as_spark_dataframe()
        say("Writing")
        options.out.mkdir(parents=True, exist_ok=True)
        named = clusters.selectExpr("source", "id", "cluster_id AS entity_id")
        csv.write_csv(named.toArrow(), options.out / "clusters.csv")
        spark.stop()
        # Java must have ended for its CPU time to be counted.
        java = spark.sparkContext._gateway.proc
        java.communicate()


if __name__ == "__main__":
    main()
