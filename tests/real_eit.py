"""The public recordings in ../shared/data/eit, as the keys of the contract's .npz."""

import numpy as np
from scipy.io import loadmat

from drivers.wiring import pair_rows


def adult(shared):
    stored = loadmat(shared / "eit/human-32el-breath-holds/landquart_data_2014.mat")
    driven, sensed = np.divmod(np.arange(1024), 32)
    kept = ~np.isin((sensed - driven) % 32, [26, 27, 28, 31, 0, 1, 4, 5, 6])
    return {
        "readings": stored["vv"].T,
        "drive": pair_rows(driven + 5, driven, 32)[kept],
        "sense": pair_rows(sensed, sensed + 5, 32)[kept],
        "time_s": np.arange(310) / stored["FR"].item(),
    }


def pig(shared, name):
    driven, sensed = np.array([(a, m) for a in range(14) for m in range(a + 2, 16) if (a, m) != (0, 15)]).T
    gains = np.array([849, 213, 87, 45, 28, 21, 19, 21, 28, 45, 87, 213, 849])[sensed - driven - 2]
    readings = np.fromfile(shared / f"eit/pig-left-lung-injury/{name}.RAW", "<f4").reshape(-1, 104) * gains
    return {
        "readings": readings,
        "drive": pair_rows(driven, driven + 1, 16),
        "sense": pair_rows(sensed, sensed + 1, 16),
        "time_s": np.arange(len(readings)),
    }


def agar(shared):
    """Saline, then the organs: potentials against ground, with every electrode driven."""
    folder = shared / "eit/rpi-chest-phantom"
    return {
        "readings": np.array([np.loadtxt(folder / f"ACT{name}r.txt")[1:] for name in (2006, 2000)]),
        "drive": np.repeat(np.loadtxt(folder / "ssout1.dat").reshape(31, 32), 32, axis=0),
        "sense": np.tile(np.eye(32), (31, 1)),
        "first_electrode_deg": 90 - 360 / 32,
        "clockwise": False,
    }
