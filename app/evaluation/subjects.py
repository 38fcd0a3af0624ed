"""The methods under test, whether shipped or the user's own."""

from collections.abc import Callable, Mapping

from app.evaluation.report import Trial
from app.instruments.interface import check_method
from app.tables import Row
from models.network import WEIGHTS, Network
from models.profiles import Profile, load_profile


def load_methods[M](
    trial: Trial,
    usual_profile: str,
    networks: Mapping[str, Callable[[Network], M]],
    algebraic: Mapping[str, Callable[..., M]],
) -> tuple[Profile, dict[str, M], list[Row]]:
    """The profile, the methods, and the training that each network got."""
    own = Network(trial.network) if trial.network else None
    profile = own.card.profile if own else load_profile(usual_profile)
    if own and (own.card.design not in networks or profile.kind != load_profile(usual_profile).kind):
        raise ValueError(f"{own.path} is a {profile.kind}'s {own.card.design}, which cannot be evaluated here")
    offered = [*algebraic, *([own.card.design] if own else networks)]
    names = [check_method(name, offered) for name in trial.methods] or offered
    loaded = {name: own or Network(WEIGHTS / profile.kind / f"{name}.onnx") for name in names if name in networks}
    methods = {name: networks[name](loaded[name]) if name in loaded else algebraic[name](profile) for name in names}
    return profile, methods, [{"network": name, **each.card.training} for name, each in loaded.items()]
