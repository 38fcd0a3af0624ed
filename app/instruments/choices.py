"""Matching a device to its profile, networks and calibration."""

from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from app.calibration import store
from app.calibration.file import Calibration
from app.instruments.interface import Options
from drivers.files import frames_at, open_file
from drivers.frames import Device, Frame, Source
from drivers.serial_source import SerialSource
from models.network import WEIGHTS, Network
from models.profiles import Profile, built_in, load_profile, of_kind, parse_profile

_MOST_REFERENCE_FRAMES = 64


def reference_frames(options: Options, device: Device) -> list[Frame]:
    """Frames spread evenly over a reference file."""
    if not (path := options.reference):
        return []
    with closing(open_file(path, options.hints)) as file:
        if (file.device.kind, file.device.readings) != (device.kind, device.readings):
            raise ValueError(f"the reference {path} is from another kind of device")
        frames = list(frames_at(file, np.linspace(0, file.duration_s, _MOST_REFERENCE_FRAMES)))
    if not frames:
        raise ValueError(f"the reference {path} has no frames")
    return frames


class Choices[P: Profile]:
    """What the user chose comes first, then what was recorded, then what the device says of itself."""

    def __init__(self, kind: type[P], usual: str, source: Source, options: Options) -> None:
        device, stored = source.device, source.setup
        self.own_network = Network(options.network) if options.network else None
        self.own_design = self.own_network.card.design if self.own_network else None
        self.network = cache(self._load_network)
        if options.profile:
            profile = load_profile(options.profile)
        elif "profile" in stored:
            profile = parse_profile(stored["profile"])
        elif self.own_network and device.profile in ("", self.own_network.card.profile.name):
            profile = self.own_network.card.profile
        elif (device.profile or usual) in built_in():
            profile = load_profile(device.profile or usual)
        else:
            raise ValueError(f"the device's profile {device.profile!r} is not built in; give its file with --profile")
        self.profile = of_kind(profile, kind)
        if profile.reading_count != device.readings:
            raise ValueError(
                f"frames have {device.readings} readings, and profile {profile.name} has "
                f"{profile.reading_count}; give the right one with --profile"
            )

        recorded = stored.get("network") or {}
        if not self.own_network and recorded.get("path") and Path(recorded["path"]).is_file():
            self.own_network = Network(Path(recorded["path"]))
        if self.own_network and (differences := profile.differences(self.own_network.card.profile)):
            raise ValueError(f"{self.own_network.path} was trained for a device with other {', '.join(differences)}")

        self.calibration: Calibration | None = None
        if options.raw:
            return
        path = options.calibration
        if isinstance(source, SerialSource):
            path = path or store.newest_for(device, getattr(profile, "frequency_mhz", source.request.frequency_mhz))
        if path:
            self.calibration = Calibration.load(path)
            self.calibration.check_fits(device, profile)
        elif stored.get("calibration"):
            self.calibration = Calibration.model_validate(stored["calibration"])

    def has_network(self, design: str, trained_for: str) -> bool:
        own = self.own_network and self.own_network.card.design == design
        return bool(own) or not self.profile.differences(load_profile(trained_for))

    def _load_network(self, design: str) -> Network:
        own = self.own_network
        return own if own and own.card.design == design else Network(WEIGHTS / self.profile.kind / f"{design}.onnx")

    def setup(self, method: str) -> dict[str, Any]:
        network = self.network(method) if (WEIGHTS / self.profile.kind / f"{method}.onnx").exists() else None
        path = str(network.path.resolve()) if network and network is self.own_network else None
        return {
            "profile": self.profile.model_dump(mode="json"),
            "calibration": self.calibration and self.calibration.model_dump(mode="json"),
            "network": network and {"design": network.card.design, "sha256": network.sha256, "path": path},
        }
