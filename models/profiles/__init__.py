"""Device profiles: what a device is like, as a TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from models.profiles.belt import BeltProfile
from models.profiles.bench import BenchProfile
from models.profiles.galvanic import GalvanicProfile

type Profile = Annotated[BeltProfile | BenchProfile | GalvanicProfile, Field(discriminator="kind")]

_FOLDER = Path(__file__).parent
_LARGEST_FILE = 1 << 20


def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}


def load_profile(name: str) -> Profile:
    """A built-in profile by its name, or a file by its path."""
    path = built_in().get(name.lower(), Path(name))
    if not path.is_file():
        raise ValueError(f"{name} is no profile file, nor one of: {', '.join(built_in())}")
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{name} is too large to be a profile")
    try:
        return parse_profile(tomllib.loads(path.read_text("utf-8-sig")))
    except ValueError as error:
        raise ValueError(f"profile {name}: {error}") from error


def of_kind[P: Profile](profile: Profile, kind: type[P]) -> P:
    if not isinstance(profile, kind):
        raise ValueError(f"profile {profile.name} is for a {profile.kind}, which is another kind of device")
    return profile


def parse_profile(data: dict[str, Any]) -> Profile:
    data = data | {"kind": str(data.get("kind")).lower()}
    try:
        return TypeAdapter(Profile).validate_python(data)
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, cause['loc'][1:])) or 'kind'}: {cause['msg']}" for cause in error.errors())
        raise ValueError("; ".join(causes)) from error
