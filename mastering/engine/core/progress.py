"""Long work reports to a callback, which may raise to stop it."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes the stage's name and the share of the work that is done, from 0 to 1."""


def unwatched(stage: str, done: float) -> None:
    """Takes the progress of work that nobody follows."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Gives the progress of a step that fills `start` to `end` of the whole."""
    return lambda stage, done: progress(stage, start + (end - start) * done)
