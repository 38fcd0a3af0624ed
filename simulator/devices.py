"""The virtual devices, by kind."""

from pydantic import BaseModel, Field, ValidationError

from models.profiles import load_profile
from models.profiles.bench import BenchProfile
from simulator.belt.device import VirtualBelt
from simulator.bench.device import VirtualBench
from simulator.firmware import Firmware

USUAL_PROFILES = {"belt": "belt32", "bench": "bench16"}


class Settings(BaseModel, extra="forbid"):
    seed: int = Field(0, ge=0)
    snr: float = Field(50, ge=0, le=200)  # of the belt, in dB
    calibrated: bool | None = None  # by default a belt is, and a bench is not


def virtual_device(kind: str, scenario: str, profile_name: str | None, options: dict[str, object]) -> Firmware:
    if kind not in USUAL_PROFILES:
        raise ValueError(f"no virtual device {kind!r}; choose from: {', '.join(USUAL_PROFILES)}")
    try:
        settings = Settings.model_validate(options)
    except ValidationError as error:
        raise ValueError(f"simulator option {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from error
    profile = load_profile(profile_name or USUAL_PROFILES[kind])
    if profile.kind != kind:
        raise ValueError(f"profile {profile.name} is for a {profile.kind}, not a {kind}")
    if scenario.lower() == "uncalibrated":
        scenario, settings.calibrated = "", False
    if isinstance(profile, BenchProfile):
        return VirtualBench(profile, scenario, settings.seed, bool(settings.calibrated))
    return VirtualBelt(profile, scenario, settings.seed, settings.snr, settings.calibrated is not False)
