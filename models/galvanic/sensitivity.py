"""How a uniform body's channels answer to a small change of conductivity."""

import numpy as np
from scipy import sparse

from models.fem.electrode_model import COARSE
from models.fem.mesh import Resolution
from models.galvanic.channels import Channels
from models.galvanic.solver import GalvanicSolver
from models.profiles.galvanic import GalvanicProfile
from models.profiles.parts import IMAGE_SIZE

_SPACING = 2  # pixels between the nodes that an image is solved on
WEAK = 0.6  # of the median channel; weaker ones count as this strong, so that their noise is not blown up


class Sensitivity:
    """`matrix` is (channels, nodes), from a relative change of conductivity to a relative change of voltage."""

    def __init__(self, profile: GalvanicProfile, channels: Channels) -> None:
        mask = profile.outline.mask()
        count = IMAGE_SIZE // _SPACING + 1
        offsets = (np.arange(IMAGE_SIZE)[:, None] + 0.5) / _SPACING - np.arange(count)
        line = sparse.csr_array(np.maximum(0, 1 - np.abs(offsets)).astype(np.float32))
        basis = sparse.kron(line, line, "csr")[mask.ravel()]
        nodes = np.flatnonzero(basis.sum(axis=0))
        self.basis = basis[:, nodes]  # (pixels, nodes)
        self.areas = self.basis.sum(axis=0)
        step = sparse.eye_array(count - 1, count) - sparse.eye_array(count - 1, count, k=1)
        steps = sparse.vstack([sparse.kron(step, sparse.eye_array(count)), sparse.kron(sparse.eye_array(count), step)])
        steps = steps.tocsr()[:, nodes]
        self.steps = steps[steps.sum(axis=1) == 0]  # between neighbouring nodes

        resolution = Resolution(max(COARSE.rim_nodes, 6 * profile.electrodes.count), COARSE.spacing, COARSE.growth)
        uniform, jacobian = GalvanicSolver(profile, resolution).linearise(channels.drive, channels.sense, self.basis)
        typical = np.median(np.abs(uniform))
        if not typical > 1e-6 * np.abs(uniform).max():
            raise ValueError("most of the pattern's readings would be zero in a uniform body")
        self.uniform = (uniform / typical).astype(np.float32)
        self.matrix = jacobian / (typical * np.hypot(self.uniform, WEAK)).astype(np.float32)[:, None]
