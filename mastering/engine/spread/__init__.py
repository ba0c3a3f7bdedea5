"""Runs the engine's stages on parts of the data, on one machine's disk or on Spark."""
