from typing import Annotated

from labeling.training.services import LARGEST_SAMPLE, SMALLEST_SAMPLE, USUAL_SAMPLE
from mastering.projects.shapes import Input, about


class NewAudit(Input):
    size: Annotated[
        int, about("Number of pairs to check", ge=SMALLEST_SAMPLE, le=LARGEST_SAMPLE)
    ] = USUAL_SAMPLE
