"""A legal form tells two companies apart only if both have one, and they differ."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.values import as_mask, codes_of
from mastering.engine.preparing.legal_forms import company_words, split_legal_forms
from mastering.engine.preparing.lookups import Lookups


def without_idle_forms(
    names: pa.Array, left: Ints, right: Ints, lookups: Lookups
) -> tuple[pa.Array, Ints, Ints]:
    """Gives the names and their pairs again, without forms that agree or that only one has.

    A lone form stays if the row has a candidate of its very name, or Acme and Acme Ltd would tie.
    """
    words = company_words(names)
    bare, forms = split_legal_forms(words, lookups)
    has_form, name_of, form_of = as_mask(pc.not_equal(bare, words)), codes_of(bare), codes_of(forms)
    is_lone = has_form[left] != has_form[right]
    agree = ~is_lone & (form_of[left] == form_of[right])
    is_lone &= ~np.isin(left, left[agree & (name_of[left] == name_of[right])])
    pairs = np.stack([left, right]) + len(names) * (is_lone | (agree & has_form[left]))
    used, places = np.unique(pairs, return_inverse=True)
    left, right = places.reshape(pairs.shape)
    return pa.concat_arrays([names, bare]).take(used), left, right
