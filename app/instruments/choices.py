"""Matching a device to its profile, networks and calibration."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from app.calibration import store
from app.calibration.file import Calibration
from app.instruments.interface import Options
from drivers.files import frames_at, open_file
from drivers.files.arrays import ArraySource
from drivers.frames import Device, Frame, Source
from drivers.recording.reader import Recording
from drivers.serial_source import SerialSource
from models.network import WEIGHTS, Network
from models.profiles import Profile, built_in, load_profile, of_kind, parse_profile

_MOST_REFERENCE_FRAMES = 64
_METHODS_KEPT = 3  # the default, and two side by side


def reference_frames(options: Options, device: Device) -> list[Frame]:
    """Frames spread evenly over a reference file."""
    if not (path := options.reference):
        return []
    with closing(open_file(path, options.hints)) as file:
        if (file.device.kind, file.device.readings) != (device.kind, device.readings):
            raise ValueError(f"the reference {path} is from another kind of device")
        ours, theirs = device.wiring, file.device.wiring
        if ours and theirs and not ours.same_pattern(theirs):
            raise ValueError(f"the reference {path} has another drive or sense pattern")
        frames = list(frames_at(file, np.linspace(0, file.duration_s, _MOST_REFERENCE_FRAMES)))
    if not frames:
        raise ValueError(f"the reference {path} has no frames")
    return frames


def opening_frames(source: Source) -> list[Frame]:
    """A file's first frames, then some from all over it. A device has none yet."""
    file = getattr(source, "file", source)
    if not isinstance(file, Recording | ArraySource):
        return []
    first = [item for item in file.read(16) or [] if isinstance(item, Frame)]
    later = frames_at(file, np.linspace(0, file.duration_s, _MOST_REFERENCE_FRAMES))
    frames = first + [frame for frame in later if not first or frame.time_s > first[-1].time_s]
    file.seek(0)
    file.health.frames = file.health.corrupt = 0
    return frames


class Choices[P: Profile]:
    """What the user chose comes first, then what was recorded, then what the device says of itself."""

    def __init__(self, kind: type[P], usual: str, source: Source, options: Options) -> None:
        device, stored = source.device, source.setup
        self.own_network = Network(options.network) if options.network else None
        if self.own_network and (made_for := self.own_network.card.profile.kind) != device.kind:
            raise ValueError(f"{options.network} was trained for a {made_for} device, and this is a {device.kind}")
        self.own_design = self.own_network.card.design if self.own_network else None
        self._loaded: dict[str, dict[str, Any]] = {}  # how a recording names each network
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
        if profile.reading_count not in (None, device.readings):
            raise ValueError(
                f"frames have {device.readings} readings, and profile {profile.name} has "
                f"{profile.reading_count}; give the right one with --profile"
            )

        recorded = stored.get("network") or {}
        if not self.own_network and recorded.get("path") and Path(recorded["path"]).is_file():
            self.own_network = Network(Path(recorded["path"]))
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

    def designs(self, known: Collection[str], trained_for: str) -> list[str]:
        """Those of the `known` networks that fit this device; the shipped ones were `trained_for` a profile."""
        own = self.own_network
        if own and (differences := self.profile.differences(own.card.profile)):
            raise ValueError(f"{own.path} was trained for a device with other {', '.join(differences)}")
        if own and own.card.design not in known:
            raise ValueError(f"{own.path} is a {own.card.design}, which makes no images")
        shipped = not self.profile.differences(load_profile(trained_for))
        return [design for design in known if shipped or (own and own.card.design == design)]

    def loader[M, S](
        self, networks: Mapping[str, Callable[[Network], M]], algebraic: Mapping[str, Callable[[S], M]], subject: S
    ) -> Callable[[str], M]:
        """Makes each method when it is first asked for: from its network, or else from the `subject`."""
        return lru_cache(_METHODS_KEPT)(
            lambda name: networks[name](self._network(name)) if name in networks else algebraic[name](subject)
        )

    def setup(self, method: str) -> dict[str, Any]:
        """For a recording, once its `method` has been made."""
        return {
            "profile": self.profile.model_dump(mode="json"),
            "calibration": self.calibration and self.calibration.model_dump(mode="json"),
            "network": self._loaded.get(method),
        }

    def _network(self, design: str) -> Network:
        own = self.own_network if self.own_network and self.own_network.card.design == design else None
        network = own or Network(WEIGHTS / self.profile.kind / f"{design}.onnx")
        self._loaded[design] = {"design": design, "sha256": network.sha256, "path": own and str(own.path.resolve())}
        return network
