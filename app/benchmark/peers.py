"""Side by side with pyEIT, on the same nodes and triangles and the same 32-electrode pattern."""

import warnings
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from app.benchmark.stock import Stock
from app.benchmark.timing import durations
from app.instruments import instrument_for
from app.instruments.interface import Options
from app.tables import Row
from drivers.files.arrays import ArraySource
from drivers.frames import Frame
from drivers.wiring import Wiring
from models.belt.solver import BeltSolver
from models.fem.electrode_model import COARSE, ElectrodeModel, trace
from models.galvanic.solver import GalvanicSolver
from models.profiles import load_profile, of_kind
from models.profiles.galvanic import GalvanicProfile
from simulator.galvanic.tank import Tank

type Work = tuple[Callable[[], object], int]  # and how often to repeat it


def measure(stock: Stock) -> dict[str, list[Row]]:
    warnings.filterwarnings("ignore", module="pyeit")
    if not find_spec("pyeit"):
        return {"Beside pyEIT": [{"not run": "install pyeit beside Ringscope"}]}
    from pyeit.eit.fem import EITForward
    from pyeit.eit.jac import JAC
    from pyeit.eit.protocol import create

    protocol = create(32)
    belt = BeltSolver(stock.profile, COARSE)
    pixels = np.full(stock.profile.outline.mask().sum(), 30 - 40j, np.complex64)
    their_forward = EITForward(_their_mesh(belt.model), protocol)

    profile = of_kind(load_profile("galvanic"), GalvanicProfile)
    tank, each = GalvanicSolver(profile, COARSE), np.eye(32)
    drive = np.repeat([1, -1] @ each[protocol.ex_mat], protocol.n_meas, axis=0)
    sense = [1, -1] @ each[protocol.meas_mat.reshape(-1, 2)]
    bodies = lambda disc: np.ones(disc.shape), Tank(np.random.default_rng(1)).conductivity
    readings = np.array([np.vecdot(sense @ tank.resistance(body), drive) for body in bodies])
    source, frame = ArraySource("galvanic", readings, None, wiring=Wiring.of(drive, sense)), Frame(0, readings[1])
    ours, theirs, mesh = [], [], _their_mesh(tank.model)

    def set_up_ours() -> None:
        ours.append(instrument_for(source, Options("galvanic")))

    def set_up_theirs() -> None:
        theirs.append(JAC(mesh, protocol))
        theirs[-1].setup(p=0.5, lamb=0.01, method="kotre", jac_normalized=True)

    def their_image() -> None:
        theirs[0].solve(readings[1], readings[0], normalize=True)

    nodes, belt_nodes = len(tank.model.mesh.radius), len(belt.model.mesh.radius)
    return {
        "Beside pyEIT": [
            _race(
                f"forward solve with Jacobian, {belt_nodes} nodes",
                (lambda: belt.linearise(pixels), 15),
                (their_forward.compute_jac, 3),
            ),
            _race(f"set up one-step imaging, {nodes} nodes", (set_up_ours, 5), (set_up_theirs, 1)),
            _race(
                "one-step image of a frame, ours with its checks",
                (lambda: ours[0].reconstruct([frame], "one-step"), 500),
                (their_image, 500),
            ),
        ]
    }


def _race(what: str, *contestants: Work) -> Row:
    ours, theirs = (np.median(durations(*work)) for work in contestants)
    return {"what": what, "Ringscope, ms": ours, "pyEIT, ms": theirs, "times faster": theirs / ours}


def _their_mesh(model: ElectrodeModel) -> object:
    """pyEIT's electrodes are points."""
    from pyeit.mesh.wrapper import PyEITMesh

    mesh = model.mesh
    nodes = mesh.radius * trace(model.outline, mesh.turn)[0] / max(model.outline.semi_axes_mm)
    electrodes = np.flatnonzero(mesh.radius == 1).reshape(model.count, -1)[:, 0]
    return PyEITMesh(np.c_[nodes.real, nodes.imag], mesh.triangles, el_pos=electrodes, ref_node=len(nodes) - 1)
