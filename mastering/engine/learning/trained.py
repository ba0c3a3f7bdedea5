"""Holds a trained model as plain data, which can be saved and applied to other records."""

from collections.abc import Mapping
from typing import Literal, Self

import msgspec
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace

from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema
from mastering.engine.learning.features import count_between_sources
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.preparing.mapping import with_columns, with_sources_renamed


class TrainedModel(Struct, frozen=True, forbid_unknown_fields=True):
    schema: Schema
    """It was trained on these attributes and sources."""
    blocking: BlockingModel
    unsupervised: UnsupervisedModel
    supervised: Model
    """This is what labels have taught, if there were any."""
    format: Literal[1] = 1

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        try:
            return msgspec.json.decode(content, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(
                f"This is not a saved model, or it is one of a later Samewise: {error}."
            ) from error

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def schema_for(self, sources: Mapping[str, pa.Table]) -> Schema:
        """Gives other sources the tags and settings of those whose places they take."""
        names = sorted(sources)
        self._check_sources(names)
        name_of = dict(zip(_files(self.schema), names, strict=True))
        schema = with_sources_renamed(self.schema, name_of)
        for name in names:
            schema = with_columns(schema, name, sources[name])
        return schema

    def for_sources(self, schema: Schema, names: Mapping[str, str]) -> Self:
        """Gives the same model for another schema, whose sources are some of its own, renamed."""
        place_of = {names.get(each.name): n for n, each in enumerate(self.schema.sources)}
        if stranger := next((x.name for x in schema.sources if x.name not in place_of), None):
            raise InputError(f"It was not trained on a file like {quoted(stranger)}.")
        places, regression = [place_of[x.name] for x in schema.sources], self.supervised.regression
        if regression and len(places) == 1 < len(self.schema.sources):
            kept = len(regression.coefficients) - count_between_sources(self.unsupervised)
            regression = replace(regression, coefficients=regression.coefficients[:kept])
        model = replace(
            self,
            schema=replace(self.schema, sources=schema.sources),
            unsupervised=self.unsupervised.of_sources(places),
            supervised=replace(self.supervised, regression=regression),
        )
        model.check(schema)
        return model

    def check(self, schema: Schema) -> None:
        """Refuses records that it could not score as it scored its own."""
        self._check_sources(_files(schema))
        if [x.kind for x in schema.sources] != [x.kind for x in self.schema.sources]:
            raise InputError("The model needs the second parties that it was trained with.")
        weighed = {each.attribute for each in self.unsupervised.features}
        # A further phone column starts a pool, and is compared as the first was.
        present = {replace(each, pooled=False) for each in schema.compared}
        for attribute in self.schema.compared:
            if attribute.name in weighed and replace(attribute, pooled=False) not in present:
                raise InputError(
                    f"The model compares {quoted(attribute.name)} as {attribute.tag.label}, "
                    "and these records have no such attribute."
                )
        check_model(self.blocking, schema)

    def _check_sources(self, names: list[str]) -> None:
        # Its prior odds are by the two sources of a pair, in the order of their names.
        own = _files(self.schema)
        if len(names) != len(own):
            raise InputError(
                f"The model needs as many sources as it was trained on, which is {len(own)}. "
                f"Here there are {len(names)}."
            )
        for name, in_its_place in zip(names, own, strict=True):
            if name in own and name != in_its_place:
                raise InputError(
                    f"The source {quoted(name)} would take the place of the model's "
                    f"{quoted(in_its_place)}. Name the sources {', '.join(map(quoted, own))}."
                )


def _files(schema: Schema) -> list[str]:
    return [each.name for each in schema.sources if not each.of]
