"""What the window remembers."""

import json
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path
from pydantic import BaseModel

from app.alarms.limits import Limits
from drivers.settings import parse_settings
from models.whole_file import whole_or_nothing


class Settings(BaseModel, extra="forbid"):
    version: Literal[1] = 1
    limits: Limits = Limits()


def settings_path() -> Path:
    return user_config_path("ringscope", appauthor=False) / "settings.json"


def load_settings() -> tuple[Settings, str]:
    """The settings, and what to tell the user if they could not be read."""
    try:
        stored = json.loads(settings_path().read_text("utf-8-sig"))
        return parse_settings(Settings, dict(stored), "setting"), ""
    except FileNotFoundError:
        return Settings(), ""
    except (OSError, TypeError, ValueError) as error:
        cause = f"{settings_path()} is damaged or from a newer release ({error})"
        return Settings(), f"Default alarm limits are in use: {cause}"


def save_settings(settings: Settings) -> None:
    path = settings_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    if load_settings()[1]:
        path.replace(path.with_suffix(".unreadable"))
    with whole_or_nothing(path) as scratch:
        scratch.write_text(settings.model_dump_json(indent=2))
