"""Finds nearest neighbours, for records in several partitions.

The holders of each token are listed in one partition, by the token's hash. Each searching task then
fetches the lists of the tokens that its own records seek, so that none needs all the records.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from mastering.engine.backends.dataset import Dataset, Layout
from mastering.engine.backends.partitions import Addressed, Partitions
from mastering.engine.backends.shuffles import hash_partitions, over_equal_keys
from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.hashed_keys import hashed_term
from mastering.engine.blocking.model import BlockingModel, Clause
from mastering.engine.blocking.nearest import SearchTokens, budget_for, exact_work, nearest_among
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.stage import Indexed
from mastering.engine.comparing.token_counts import TokenKind
from mastering.engine.core.arrays import (
    Floats,
    Ints,
    Mask,
    by_place,
    distinct,
    narrowed,
    offsets_for,
    ranks,
    renumber,
)
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.hashes import mixed
from mastering.engine.core.pairs import pair_keys

_HOLDERS_A_TASK = 3_000_000
"""A task that fetches this many fits the least memory limit."""


class _Tokens(NamedTuple):
    """Holds a vector for each of some records under each clause."""

    rows: Ints
    clauses: Ints
    vectors: csr_matrix
    hashes: Ints
    """Each column has its hash here. A token has another in each clause, and in each block."""

    def take(self, positions: Ints) -> "_Tokens":
        """Takes some of the vectors, without the columns that they leave empty."""
        some = self.vectors[positions]
        used = distinct(some.indices)
        vectors = _with_columns(some, ranks(some.indices), len(used))
        return _Tokens(self.rows[positions], self.clauses[positions], vectors, self.hashes[used])


class _Holders(NamedTuple):
    """Lists the records that hold each of some tokens, in order, with their weights for it."""

    hashes: Ints
    counts: Ints
    rows: Ints
    weights: Floats

    @classmethod
    def concat(cls, parts: list["_Holders"]) -> "_Holders":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def of(cls, hashes: Ints, by_token: csr_matrix) -> "_Holders":
        return cls(hashes, np.diff(by_token.indptr), by_token.indices, by_token.data)

    def matrix(self, width: int) -> csr_matrix:
        offsets = np.concatenate([[0], np.cumsum(self.counts)])
        return csr_matrix((self.weights, self.rows, offsets), (len(self.hashes), width))


def can_join(clause: Clause) -> bool:
    """Tells whether a clause asks for neighbours, among all records or those that share one key."""
    return bool(clause.nearest) and len(clause.terms) - 1 == len(clause.keys) <= 1


def join_on_tokens(
    records: Indexed, leader_of: Dataset[Ints], model: BlockingModel
) -> Partitions[Finds]:
    """Pairs the leaders of groups with their nearest. A pair may be in several partitions."""
    layout, count = records.layout, records.layout.count
    kinds = [
        TokenKind(x.nearest.attribute, x.nearest.tokenizer) for x in model.clauses if x.nearest
    ]
    counts = records.token_counts(kinds)

    def tokens_of(rows: Ints, both: tuple[RecordIndex, Ints]) -> _Tokens:
        return _tokens(both[0].with_token_counts(counts), rows, both[1] == rows, model)

    def held_here(own: _Tokens) -> tuple[Ints, Ints]:
        return own.hashes, np.bincount(own.vectors.indices, minlength=len(own.hashes))

    def work_by_clause(own: _Tokens, holders: Ints) -> list[int]:
        of_clauses = (own.vectors[own.clauses == n] for n in range(len(model.clauses)))
        return [exact_work(holders[each.indices]) for each in of_clauses]

    def pruned(own: _Tokens, holders: Ints) -> tuple[list[_Tokens], _Tokens]:
        sought, offered = SearchTokens.of(own.vectors, holders, budgets[own.clauses])
        shares = _shares(sought, holders, np.arange(len(own.rows)))
        return [*map(own._replace(vectors=sought).take, shares)], own._replace(vectors=offered)

    paired = records.beside(records.partitions.zip(leader_of.partitions))
    tokens = paired.map_with_rows(tokens_of).partitions.persist()
    held = over_equal_keys(tokens.map(held_here), np.add).map(narrowed).persist()
    work = np.sum(tokens.join(held, work_by_clause).collect(), axis=0)
    budgets = np.array([budget_for(layout.size, each) for each in work], np.int32)
    both = tokens.join(held, pruned).persist()
    firsts = np.cumsum([0, *both.map(lambda own: len(own[0])).collect()]).tolist()

    def asked(sender: int, own: tuple[list[_Tokens], _Tokens]) -> Addressed[tuple[int, Ints]]:
        for task, share in enumerate(own[0], firsts[sender]):
            for to, at in by_place(hash_partitions(share.hashes, count)):
                yield to, (task, share.hashes[at])

    def replies(offers: list[_Holders], asking: list[tuple[int, Ints]]) -> Addressed[_Holders]:
        if asking:
            hashes, by_token = _by_token(_Holders.concat(offers), layout.size)
            for task, wanted in asking:
                yield task, _Holders.of(wanted, by_token[np.searchsorted(hashes, wanted)])

    offers = both.map(lambda own: _offers(own[1], layout)).shuffle(count)
    holders = offers.join(both.map_indexed(asked).shuffle(count), replies).shuffle(firsts[-1])
    shares = both.map_indexed(lambda n, own: enumerate(own[0], firsts[n])).shuffle(firsts[-1])
    return shares.join(holders, lambda own, x: Finds.concat([*_found(own[0], x, model, layout)]))


def _tokens(index: RecordIndex, rows: Ints, is_leader: Mask, model: BlockingModel) -> _Tokens:
    numbers = [number for number, clause in enumerate(model.clauses) if clause.nearest]
    parts = [_of_clause(index, model.clauses[number], number, is_leader) for number in numbers]
    starts = np.cumsum([0, *(len(hashes) for _, hashes in parts)])
    side_by_side = [
        _with_columns(vectors, vectors.indices + start, starts[-1])
        for (vectors, _), start in zip(parts, starts, strict=False)
    ]
    return _Tokens(
        np.tile(rows, len(numbers)).astype(np.int32),
        np.repeat(numbers, len(rows)).astype(np.int8),
        vstack(side_by_side, "csr"),
        np.concatenate([hashes for _, hashes in parts]),
    )


def _of_clause(
    index: RecordIndex, clause: Clause, number: int, is_leader: Mask
) -> tuple[csr_matrix, Ints]:
    """Gives the leaders' vectors, with a copy of every token for each block, and their hashes."""
    assert clause.nearest
    kind = TokenKind(clause.nearest.attribute, clause.nearest.tokenizer)
    vectors, hashes = index.vectors(*kind), index.own_counts(kind, with_vectors=True).hashes
    blocks = hashed_term(index, *clause.keys) if clause.keys else Blocks.single(is_leader)
    rows, places, entries = blocks.crossed_with(Blocks(vectors.indptr, vectors.indices))
    rows, places, entries = (each[is_leader[rows]] for each in (rows, places, entries))
    keys = mixed(blocks.codes.astype(np.int64) + number)[places] + hashes[vectors.indices[entries]]
    columns = renumber(keys)
    of_column = np.zeros(columns.max(initial=-1) + 1, np.int64)
    of_column[columns] = keys
    parts = vectors.data[entries], columns, offsets_for(rows, len(is_leader))
    return csr_matrix(parts, (len(is_leader), len(of_column))), of_column


def _shares(sought: csr_matrix, holders: Ints, positions: Ints) -> Iterator[Ints]:
    """Halves the searching records until each share's tokens have few enough holders."""
    wanted = holders[distinct(sought[positions].indices)].sum()
    if wanted <= _HOLDERS_A_TASK or len(positions) == 1:
        yield positions
    else:
        for half in np.array_split(positions, 2):
            yield from _shares(sought, holders, half)


def _offers(own: _Tokens, layout: Layout) -> Addressed[_Holders]:
    by_token = own.vectors.T.tocsr()
    by_token = _with_columns(by_token, own.rows[by_token.indices], layout.size)
    held = np.flatnonzero(np.diff(by_token.indptr))
    for to, at in by_place(hash_partitions(own.hashes[held], layout.count)):
        yield to, _Holders.of(own.hashes[held[at]], by_token[held[at]])


def _by_token(offers: _Holders, records: int) -> tuple[Ints, csr_matrix]:
    """Joins the partitions' lists of each token, and gives the tokens' hashes in order."""
    order = np.argsort(offers.hashes, kind="stable")
    lists = offers.matrix(records)[order]
    hashes, firsts = np.unique(offers.hashes[order], return_index=True)
    offsets = np.append(lists.indptr[firsts], lists.nnz)
    return hashes, csr_matrix((lists.data, lists.indices, offsets), (len(hashes), records))


def _found(
    own: _Tokens, replies: list[_Holders], model: BlockingModel, layout: Layout
) -> Iterator[Finds]:
    if not replies:
        return
    holders = _Holders.concat(replies)
    met = distinct(holders.rows)
    by_token = holders._replace(rows=ranks(holders.rows)).matrix(len(met))
    order = np.argsort(holders.hashes)
    places = order[np.searchsorted(holders.hashes[order], own.hashes)]
    sought = _with_columns(own.vectors, places[own.vectors.indices], len(places))
    edges = np.searchsorted(met, np.cumsum([0, *layout.source_sizes]))
    for source, spec in enumerate(layout.schema.sources):
        start, within = edges[source], by_token[:, edges[source] : edges[source + 1]]
        may_search = (layout.source_of(own.rows) != source) | (not spec.no_pairs_within)
        for number, clause in enumerate(model.clauses):
            if clause.nearest:
                at = np.flatnonzero(may_search & (own.clauses == number))
                selves = np.searchsorted(met, own.rows[at]) - start
                left, right = nearest_among(sought[at], within, selves, clause.nearest.k)
                yield Finds.by_clause(number, pair_keys(own.rows[at[left]], met[start + right]))


def _with_columns(matrix: csr_matrix, columns: Ints, width: int) -> csr_matrix:
    return csr_matrix((matrix.data, columns, matrix.indptr), (matrix.shape[0], width))
