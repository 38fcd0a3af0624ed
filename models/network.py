"""An ONNX network with its card: the design, the device it was made for, and the training it got."""

import base64
import hashlib
import io
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime
from pydantic import BaseModel

from models.profiles import Profile

WEIGHTS = Path(__file__).parent / "weights"
CARD_KEY, ARRAYS_KEY = "ringscope.card", "ringscope.arrays"
# ONNX has no checksum. Our files end with one more metadata entry: this, then the SHA-256 of all before it in hex.
_SEAL = b"\x72\x54\x0a\x10ringscope.sha256\x12\x40"


class Card(BaseModel):
    version: Literal[1] = 1
    design: str
    profile: Profile
    training: dict[str, Any]


def pack_arrays(arrays: dict[str, Any]) -> str:
    """Arrays that the code round a network needs, as text for its metadata."""
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return base64.b64encode(archive.getvalue()).decode()


def sealed(model: bytes) -> bytes:
    return model + _SEAL + hashlib.sha256(model).hexdigest().encode()


def _checked_digest(path: Path) -> str:
    model, _, stated = path.read_bytes().partition(_SEAL)
    digest = hashlib.sha256(model).hexdigest()
    if stated and stated != digest.encode():
        raise ValueError(f"{path} is damaged: it has changed since it was trained")
    return digest


class Network:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self.path, self.sha256 = path, _checked_digest(path)
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no other base
            raise ValueError(f"{path} is damaged, or no ONNX network") from error
        self._metadata = self._session.get_modelmeta().custom_metadata_map
        try:
            self.card = Card.model_validate_json(self._metadata[CARD_KEY])
        except (KeyError, ValueError) as error:
            raise ValueError(f"{path} was not made by `ringscope train` of this or an earlier release") from error
        self._outputs = [output.name for output in self._session.get_outputs()]

    def arrays(self) -> dict[str, np.ndarray]:
        return dict(np.load(io.BytesIO(base64.b64decode(self._metadata[ARRAYS_KEY]))))

    def __call__(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        outputs = self._session.run(None, {"input": inputs.astype(np.float32, copy=False)})
        return dict(zip(self._outputs, outputs, strict=True))
