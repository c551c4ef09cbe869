"""Shortest paths and minimum cuts over touching regions, by SciPy."""

import numpy as np
import scipy

from segcore.best.superpixels import Superpixels

CAPACITY_UNIT = 1 / 16  # SciPy's maximum flow takes whole numbers


class Paths:
    """Geodesic distances. The graph is laid out once, for searches with different costs."""

    def __init__(self, regions: Superpixels) -> None:
        self._origin = count = len(regions)
        tails = np.concatenate([regions.first, regions.second, np.full(count, self._origin)])
        heads = np.concatenate([regions.second, regions.first, np.arange(count)])
        self._order = np.argsort(tails, kind="stable")
        self._heads = heads[self._order].astype(np.int32)
        self._offsets = np.searchsorted(tails[self._order], np.arange(count + 2)).astype(np.int32)

    def distances(self, start_costs: np.ndarray, step_costs: np.ndarray) -> np.ndarray:
        """The cheapest way (n,) to reach each region, paying to start anywhere (n,) and per step (m,)."""
        costs = np.concatenate([step_costs, step_costs, start_costs])[self._order]
        shape = (self._origin + 1, self._origin + 1)
        graph = scipy.sparse.csr_array((costs, self._heads, self._offsets), shape=shape)
        return scipy.sparse.csgraph.dijkstra(graph, indices=self._origin)[:-1]


def label_pieces(regions: Superpixels, chosen: np.ndarray) -> np.ndarray:
    """Number (n,) the connected pieces of the bool (n,) `chosen`, and those of the rest."""
    joined = chosen[regions.first] == chosen[regions.second]
    links = (np.ones(joined.sum()), (regions.first[joined], regions.second[joined]))
    graph = scipy.sparse.csr_array(links, shape=(len(regions), len(regions)))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def minimum_cut(regions: Superpixels, gains: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The bool (n,) whose `gains` (n,), less the `penalties` (m,) of the pairs it parts, sum highest."""
    count = len(regions)
    source, sink, each = count, count + 1, np.arange(count)
    tails = np.concatenate([regions.first, regions.second, np.where(gains > 0, source, each)])
    heads = np.concatenate([regions.second, regions.first, np.where(gains > 0, each, sink)])
    amounts = np.concatenate([penalties, penalties, np.abs(gains)])
    capacities = scipy.sparse.csr_array(
        (np.rint(amounts / CAPACITY_UNIT).astype(np.int32), (tails.astype(np.int32), heads.astype(np.int32))),
        shape=(count + 2, count + 2),
    )
    spare = capacities - scipy.sparse.csgraph.maximum_flow(capacities, source, sink).flow
    spare.eliminate_zeros()
    chosen = np.zeros(count + 2, bool)
    chosen[scipy.sparse.csgraph.breadth_first_order(spare, source, return_predecessors=False)] = True
    return chosen[:count]
