"""A data set on disk: a manifest, and shards of records that are read without loading them whole."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from models.profiles import Profile

SHARD_FRAMES = 500


class Manifest(BaseModel):
    """Everything that decides a data set's content, apart from how many frames it has."""

    version: Literal[1] = 1
    profile: Profile
    recipe: str
    seed: int
    accurate: bool = False


def shard_path(folder: Path, index: int) -> Path:
    return folder / f"shard-{index:05}.npy"


class DataSet:
    def __init__(self, folder: Path) -> None:
        if not (folder / "manifest.json").is_file():
            raise ValueError(f"{folder} is no data set: make one with `ringscope dataset`")
        self.manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
        shards = [np.asarray(np.load(path, mmap_mode="r")) for path in sorted(folder.glob("shard-*.npy"))]
        if not shards:
            raise ValueError(f"{folder} holds no frames yet")
        self._fields = shards[0].dtype
        self._bytes = [shard[:, None].view(np.uint8) for shard in shards]  # NumPy copies records slowly
        self._starts = np.cumsum([0, *map(len, shards)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, indices: np.ndarray) -> np.ndarray:
        shards = np.searchsorted(self._starts, indices, side="right") - 1
        rows = zip(shards.tolist(), (indices - self._starts[shards]).tolist(), strict=True)
        return np.concatenate([self._bytes[shard][row] for shard, row in rows]).view(self._fields)
