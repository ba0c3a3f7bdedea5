"""Decides where a run's data lies and is worked on: in memory, on a local disk or on Spark.

A stage maps functions over partitions, and moves rows between them by the operations here. In
memory there is one partition, and each of those operations gives back what it was given.
"""
