"""Divides a stretch that is too large for one call of `Grouper.group` into parts, keeping similar articles together.

It uses only word counts, and no embeddings, so that the first part can be committed early.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_matrix, csr_matrix, vstack
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.preprocessing import normalize

from p3core.events.item import PART_ARTICLES, WINDOW_DAYS, Item
from p3core.events.terms import count_words

_WORDS = 24  # words kept per article, by TF-IDF weight
_HOLDERS = 64  # articles kept per word, so an article is compared with at most _WORDS * _HOLDERS others
_LINKS = 6
_BLOCK = 1000


def parts(chunks: Iterable[Sequence[Item]], size: int = PART_ARTICLES) -> list[list[str]]:
    """The ids of the articles, each once, in lists of at most `size`. Only word counts are held, not the chunks."""
    ids, days, counts = [], [], []
    for chunk in chunks:
        ids += [item.article_id for item in chunk]
        days += [item.day for item in chunk]
        counts.append(count_words(chunk))
    order = np.argsort(ids)  # so that the order of the rows does not matter, and a rerun finds the same parts
    cut: list[list[str]] = []
    for group in _groups(_links(_telling_words(counts)[order], np.array(days)[order]), size) if ids else []:
        if not cut or len(cut[-1]) + len(group) > size:
            cut.append([])
        cut[-1] += [ids[row] for row in order[sorted(group)]]
    return cut


def _groups(links: coo_matrix, size: int) -> list[set[int]]:
    """Rows joined along `links`, strongest first, into groups of at most `size`. The smallest come first."""
    groups = DisjointSet(range(links.shape[0]))
    order = links.data.argsort(kind="stable")
    for a, b in zip(links.row[order].tolist(), links.col[order].tolist(), strict=True):
        if groups.subset_size(a) + groups.subset_size(b) <= size:
            groups.merge(a, b)
    return sorted(groups.subsets(), key=len)


def _telling_words(counts: list[csr_matrix]) -> csr_matrix:
    """Unit TF-IDF rows. Empties `counts`, to free their memory."""
    frequency = sum(chunk.getnnz(axis=0) for chunk in counts)
    idf = np.log1p(sum(chunk.shape[0] for chunk in counts) / np.maximum(frequency, 1)) * (frequency > 1)
    rows = []
    while counts:
        chunk = counts.pop(0)
        chunk.data = ((1 + np.log(chunk.data)) * idf[chunk.indices]).astype(np.float32)
        rows.append(normalize(_largest(chunk, _WORDS)))
    return vstack(rows, format="csr")


def _links(words: csr_matrix, days: np.ndarray) -> coo_matrix:
    """A spanning forest of the most similar pairs within the window. An edge's weight is the negated similarity."""
    holders = _largest(words.T.tocsr(), _HOLDERS)
    blocks = []
    for start in range(0, len(days), _BLOCK):
        shared = words[start : start + _BLOCK] @ holders
        shared.data *= abs(days[start + shared.tocoo().row] - days[shared.indices]) <= WINDOW_DAYS
        blocks.append(_largest(shared, _LINKS + 1))  # one of them is the article itself
    return minimum_spanning_tree(-vstack(blocks, format="csr")).tocoo()


def _largest(matrix: csr_matrix, count: int) -> csr_matrix:
    """`matrix`, changed in place, with only the `count` largest values of each row."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[values.argpartition(-count)[:-count]] = 0
    matrix.eliminate_zeros()
    return matrix.copy()  # a copy frees the unused memory
