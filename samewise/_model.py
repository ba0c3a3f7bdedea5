"""Holds a trained model, to be applied to other records."""

from os import PathLike
from pathlib import Path

from mastering.engine.learning.trained import TrainedModel
from samewise._errors import raising_error


class Model:
    """Pass it, or the file that it was saved in, as `model=`."""

    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained

    def save(self, path: str | PathLike[str]) -> None:
        with raising_error():
            Path(path).write_bytes(self._trained.to_json())

    def __repr__(self) -> str:
        attributes = ", ".join(each.name for each in self._trained.schema.compared)
        return f"<Model of {attributes}; threshold {self._trained.supervised.threshold:g}>"
