"""Settings that a user types, as in sim:belt?seed=3."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError


def parse_settings[S: BaseModel](kind: type[S], given: Mapping[str, object], title: str) -> S:
    try:
        return kind.model_validate({name.lower().replace("-", "_"): value for name, value in given.items()})
    except ValidationError as error:
        cause = error.errors()[0]
        if cause["type"] == "extra_forbidden":
            raise ValueError(f"no {title} {cause['loc'][0]!r}; choose from: {', '.join(kind.model_fields)}") from error
        name = "".join(f" {part}" for part in cause["loc"])
        raise ValueError(f"{title}{name}: {cause['msg'].removeprefix('Value error, ')}") from error
