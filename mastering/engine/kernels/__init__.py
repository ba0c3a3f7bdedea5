"""Holds the few loops that are compiled, since NumPy and Arrow take several passes over them.

They are Cython, check their indexes, and let go of the interpreter. `core` wraps most of them.
"""
