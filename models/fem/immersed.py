"""Linear triangles for div(ε grad u) = 0 that stay accurate where an interface cuts through them.

A cut triangle is treated as a laminate. Its potential is linear along the layers, and across them
follows the integral of 1/ε. So a film of air far thinner than the mesh still blocks the current.
That element errs on the soft side at corners, and a plain laminate on the stiff side: `immersion` is
the share of the first in a blend of the two.
"""

from collections.abc import Callable

import numpy as np

type Medium = Callable[[np.ndarray], np.ndarray]  # points x + iy to complex permittivity

_CUT = 0.08  # corner values further apart than this share mean an interface, not a gradient
_ALONG_EDGE = (np.arange(16, dtype=np.float32) + 0.5) / 16
_lattice = np.array(
    [(i + third, j + third) for third, n in ((1 / 3, 4), (2 / 3, 3)) for i in range(n) for j in range(n - i)]
)
INSIDE = np.c_[4 - _lattice.sum(axis=1), _lattice].astype(np.float32) / 4  # 16 evenly spread points


def opposite_edges(corners: np.ndarray) -> np.ndarray:
    return corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]


def areas_and_gradients(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of triangles with corners x + iy: their areas, and the gradient of each corner's basis function."""
    edges = opposite_edges(corners)
    area = (edges[:, 0].conj() * edges[:, 1]).imag / 2
    return area, 0.5j * edges / area[:, None]


def uniform_stiffness(corners: np.ndarray, permittivity: np.ndarray) -> np.ndarray:
    area, gradient = areas_and_gradients(corners)
    return (_outer(gradient.real) + _outer(gradient.imag)) * (area * permittivity)[:, None, None]


def immersed_stiffness(
    nodes: np.ndarray, triangles: np.ndarray, medium: Medium, medium_nodes: np.ndarray, immersion: float
) -> np.ndarray:
    """Element matrices of the mesh at `nodes`, which lie at `medium_nodes` in the medium's coordinates."""
    values = medium(medium_nodes)[triangles]
    mean = values @ np.full(3, 1 / 3, np.float32)
    stiffness = uniform_stiffness(nodes[triangles], mean)
    cut = np.flatnonzero(np.abs(values - mean[:, None]) @ np.ones(3, np.float32) > _CUT * np.abs(mean))
    stiffness[cut] = _laminate_stiffness(nodes[triangles[cut]], medium, medium_nodes[triangles[cut]], immersion)
    return stiffness


def _laminate_stiffness(
    corners: np.ndarray, medium: Medium, medium_corners: np.ndarray, immersion: float
) -> np.ndarray:
    rim = medium_corners[:, [1, 2, 0], None] + opposite_edges(medium_corners)[..., None] * _ALONG_EDGE
    samples = medium(np.hstack([rim.reshape(-1, 3 * len(_ALONG_EDGE)), medium_corners @ INSIDE.T]))
    on_edges = samples[:, : -len(INSIDE)].reshape(rim.shape)
    inside = samples[:, -len(INSIDE) :]

    # Integrated round the triangle, any function of ε gives a vector that lies along the layers.
    edges = opposite_edges(corners)
    tangent = (np.log(np.abs(on_edges)).mean(axis=2) * edges).sum(axis=1, keepdims=True)
    to_layers = np.exp(-1j * np.angle(tangent))
    area, gradient = areas_and_gradients(corners)
    along, across = (gradient * to_layers).real, (gradient * to_layers).imag

    permittivity = inside.mean(axis=1)[:, None, None]
    plain = permittivity * _outer(along) + _outer(across) / (1 / inside).mean(axis=1)[:, None, None]

    # The potential at the corners when a unit flux crosses the layers.
    drops = (1 / on_edges).mean(axis=2) * (edges * to_layers).imag
    crossing = -opposite_edges(drops) / 3
    resistivity = (crossing * across).sum(axis=1, keepdims=True)
    flux = across / resistivity
    slope = along - flux * (crossing * along).sum(axis=1, keepdims=True)
    immersed = permittivity * _outer(slope) + resistivity[..., None] * _outer(flux)
    return area[:, None, None] * (immersion * immersed + (1 - immersion) * plain)


def _outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[:, :, None] * vectors[:, None]
