"""A trained model as plain data, which can be saved and applied to other records."""

from typing import Literal

from msgspec import Struct

from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model


class TrainedModel(Struct, frozen=True, forbid_unknown_fields=True):
    schema: Schema
    """The attributes and sources that it was trained on."""
    blocking: BlockingModel
    unsupervised: UnsupervisedModel
    supervised: Model
    """What labels have taught, if there were any."""
    format: Literal[1] = 1

    def check(self, schema: Schema) -> None:
        """Refuses records that it could not score as it scored its own."""
        # Its prior odds are by the two sources of a pair, in the order of their names.
        if len(schema.sources) != len(self.schema.sources):
            raise InputError(
                f"The model needs as many sources as it was trained on, which is "
                f"{len(self.schema.sources)}. Here there are {len(schema.sources)}."
            )
        weighed = {each.attribute for each in self.unsupervised.features}
        for attribute in self.schema.compared:
            if attribute.name in weighed and attribute not in schema.compared:
                raise InputError(
                    f"The model compares {quoted(attribute.name)} as {attribute.tag.label}, "
                    "and these records have no such attribute."
                )
