"""Triangle meshes made of concentric rings, fine at the rim where the sensors are."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import Delaunay


@dataclass(frozen=True)
class Resolution:
    rim_nodes: int
    spacing: float  # the longest edge, in radii
    growth: float  # of the edges, from ring to ring


@dataclass(frozen=True)
class RingMesh:
    """Nodes in polar form, so that one mesh can be laid on any outline. The rim's nodes come first."""

    radius: np.ndarray  # 0 at the centre, 1 on the rim
    turn: np.ndarray  # the share of the way round the rim
    triangles: np.ndarray  # (n, 3), anticlockwise


def ring_mesh(
    rim: np.ndarray, resolution: Resolution, symmetry: int, outline: Callable[[np.ndarray], np.ndarray]
) -> RingMesh:
    """Mesh the inside of `outline`, which maps turns to points x + iy, with rim nodes at the turns `rim`.

    The outer rings repeat `symmetry` times, so that every sensor sees the same mesh.
    """
    radii, turns = [np.ones(len(rim))], [rim]
    edge = math.tau / len(rim)
    radius = 1 - 0.6 * edge
    while radius > 0.6 * edge:
        edge = min(edge * resolution.growth, resolution.spacing + 0.012 * (1 - radius))
        count = max(5, round(math.tau * radius / edge))
        if count > 2 * symmetry:
            count = symmetry * round(count / symmetry)
        turns.append(rim[0] + (np.arange(count) + len(turns) % 2 / 2) / count)
        radii.append(np.full(count, radius))
        radius -= math.sqrt(0.75) * edge
    node_radius = np.concatenate([*radii, [0]])
    node_turn = np.concatenate([*turns, [0]])
    points = node_radius * outline(node_turn)
    triangles = Delaunay(np.c_[points.real, points.imag]).simplices
    return RingMesh(node_radius, node_turn, triangles[(triangles >= len(rim)).any(axis=1)])
