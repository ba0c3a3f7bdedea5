"""Makes the comparison that a manager has chosen for an attribute, in place of its tag's."""

import numpy as np

from mastering.engine.comparing.edits import edit_similarities, jaro_winkler_similarities
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.vectors import containments, cosines, dots
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.schema import Similarity, Tokenizer


def chosen_similarities(column: Column, left: Ints, right: Ints) -> Floats:
    """Compares as the manager chose. A setting left open means the cosine, or words."""
    tokenizer = column.attribute.tokenizer or Tokenizer.WORDS
    match column.attribute.similarity or Similarity.COSINE:
        case Similarity.COSINE:
            return cosines(column.vectors(tokenizer), left, right)
        case Similarity.CONTAINMENT:
            return containments(column.vectors(tokenizer), left, right)
        case Similarity.JACCARD:
            tokens = column.vectors(tokenizer).sign()
            sizes, shared = np.diff(tokens.indptr), dots(tokens, left, right)
            jaccard: Floats = shared / (sizes[left] + sizes[right] - shared).clip(min=1)
            return jaccard
        case Similarity.EDIT_DISTANCE:
            return edit_similarities(column.texts, left, right)
        case Similarity.JARO_WINKLER:
            return jaro_winkler_similarities(column.texts, left, right)
        case Similarity.EXACT:
            return np.where(left == right, 1.0, 0.0)
