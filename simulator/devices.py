"""The virtual devices, by name."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from drivers.settings import parse_settings
from models.profiles import load_profile
from simulator.belt.device import VirtualBelt
from simulator.bench.device import VirtualBench
from simulator.galvanic.sciospec import VirtualSciospec
from simulator.server import VirtualDevice


class Settings(BaseModel, extra="forbid"):
    seed: int = Field(0, ge=0)
    snr: float = Field(50, ge=0, le=200)  # of electrical readings, in dB
    calibrated: bool | None = None  # by default a belt is, and a bench is not


def _belt(profile: Any, scenario: str, settings: Settings) -> VirtualDevice:
    return VirtualBelt(profile, scenario, settings.seed, settings.snr, settings.calibrated is not False)


def _bench(profile: Any, scenario: str, settings: Settings) -> VirtualDevice:
    return VirtualBench(profile, scenario, settings.seed, bool(settings.calibrated))


def _sciospec(profile: Any, scenario: str, settings: Settings) -> VirtualDevice:
    return VirtualSciospec(profile, scenario, settings.seed, settings.snr)


DEVICES = {
    "belt": ("belt32", _belt),
    "bench": ("bench16", _bench),
    "sciospec": ("galvanic", _sciospec),
}  # with its usual profile


def virtual_device(name: str, scenario: str, profile_name: str | None, options: Mapping[str, object]) -> VirtualDevice:
    if name not in DEVICES:
        raise ValueError(f"no virtual device {name!r}; choose from: {', '.join(DEVICES)}")
    usual, make = DEVICES[name]
    settings = parse_settings(Settings, options, "simulator option")
    profile, kind = load_profile(profile_name or usual), load_profile(usual).kind
    if profile.kind != kind:
        raise ValueError(f"profile {profile.name} is for a {profile.kind}, not a {kind}")
    if scenario.lower() == "uncalibrated":
        scenario, settings.calibrated = "", False
    return make(profile, scenario, settings)
