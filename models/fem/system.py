"""Repeated assembly and factorisation of a symmetric system whose sparsity never changes."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

_UNPIVOTED = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}


class SymmetricSystem:
    """Does the bookkeeping and the fill-reducing ordering once, so that each solve is arithmetic alone.

    Each of `groups` lists the unknowns of one kind of element, a row for each element. The last
    `terminals` unknowns are eliminated last, which yields their Schur complement with no solve.
    """

    def __init__(self, *groups: np.ndarray, terminals: int = 0) -> None:
        rows = np.concatenate([np.repeat(group, group.shape[1], axis=1).ravel() for group in groups])
        columns = np.concatenate([np.tile(group, group.shape[1]).ravel() for group in groups])
        self.size = size = int(rows.max()) + 1
        self.terminals = terminals
        inner = size - terminals
        pattern = sparse.csc_array((np.ones(len(rows)), (rows, columns)))[:inner, :inner]
        dominant = pattern + sparse.diags_array(pattern.sum(axis=0), format="csc")
        self.position = np.r_[splu(dominant, "MMD_AT_PLUS_A", **_UNPIVOTED).perm_c, np.arange(inner, size)]
        entries, slot = np.unique(self.position[columns] * size + self.position[rows], return_inverse=True)
        self._gather = sparse.csr_array((np.ones(len(slot), np.float32), (slot, np.arange(len(slot)))))
        self._indices = (entries % size).astype(np.int32)
        self._starts = np.searchsorted(entries // size, np.arange(size + 1)).astype(np.int32)

    def factorise(self, *matrices: np.ndarray) -> Factors:
        """Sum the element matrices, (n, k, k) for each group, and factorise in their precision."""
        values = self._gather @ np.concatenate([matrix.ravel() for matrix in matrices])
        matrix = sparse.csc_array((values, self._indices, self._starts))
        return Factors(self, splu(matrix, "NATURAL", relax=1, panel_size=2, **_UNPIVOTED))


class Factors:
    def __init__(self, system: SymmetricSystem, lu: SuperLU) -> None:
        self._system, self._lu = system, lu

    def solve(self, loads: np.ndarray) -> np.ndarray:
        ordered = np.empty_like(loads, order="F")
        ordered[self._system.position] = loads
        return self._lu.solve(ordered)[self._system.position]

    def terminal_matrix(self) -> np.ndarray:
        """The system as seen from its terminals."""
        last = slice(-self._system.terminals, None)
        upper = self._lu.U[last, last].toarray()
        return upper.T @ (upper / upper.diagonal()[:, None])
