"""The frame that changes are measured from, and whether readings fit the pattern that was stated for them."""

import numpy as np

from models.contact import OFF_CONTACT
from models.galvanic.channels import Channels
from models.galvanic.sensitivity import WEAK

# Real chests and tanks reach at least 0.70, 0.88 and at most 0.03; the same readings in another order seldom do.
_LEAST_LIKENESS, _LEAST_AGREEMENT, _MOST_NONRECIPROCITY = 0.6, 0.7, 0.15
LEAST_PRESENT = 0.15
_FAULTY = 4  # a channel that changes by this factor shows its contact, not the body
_IMPLAUSIBLE = 12  # likewise, against a uniform body


class Misfit(ValueError):
    pass


def _wrong_pattern(cause: str) -> Misfit:
    return Misfit(
        f"the readings do not fit the stated pattern: {cause}. Check the drive and sense pairs, and the order of the "
        "measurements: do they start from the first electrode, or from the driven one?"
    )


class Reference:
    def __init__(self, channels: Channels, uniform: np.ndarray, voltages: np.ndarray) -> None:
        """Raises `Misfit` unless the channels' `voltages` are roughly those of the `uniform` body, in any unit."""
        present = np.isfinite(voltages) & (voltages != 0)
        if present.sum() < max(2, LEAST_PRESENT * len(present)):
            raise Misfit("too many readings are missing or zero")
        self._roles, self._electrodes = channels.electrodes, channels.electrodes.max(axis=0)
        phase = np.exp(-0.5j * np.angle(np.sum((voltages[present] / np.abs(voltages[present])) ** 2)))
        size = np.median(np.abs(voltages[present])) / np.median(np.abs(uniform[present]))
        values = (voltages * phase).real / size
        signed = values[present].min() < 0 < values[present].max()
        expected = uniform if signed else np.abs(uniform)
        polarity = np.copysign(1, np.sign(values[present]) @ np.arcsinh(expected[present]))
        self._factor = np.complex64(phase * polarity / size)
        self._expected = expected
        # A magnitude near zero could have either sign.
        self._signs = np.ones_like(uniform) if signed else np.where(np.abs(uniform) > 0.1, np.sign(uniform), np.nan)
        self._values = np.full_like(uniform, np.nan)
        self._admit(self._scaled(voltages))
        sound = np.isfinite(self._values)
        if sound.sum() < 0.5 * present.sum():
            raise _wrong_pattern("most are far from a uniform body's")
        lifted = self._electrodes @ (self._shares(sound[None], present)[0] < OFF_CONTACT) > 0
        _check_fit(np.where(present & ~lifted, polarity * values, np.nan), expected, channels)

    def change(self, voltages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each channel's relative change, NaN where it cannot be used; and each electrode's share of sound channels."""
        values = self._scaled(voltages)
        for frame in values if self._incomplete else ():
            self._admit(frame)
        change = (values - self._values) / self._strengths
        with np.errstate(over="ignore"):
            ratio = values / self._values
        contact = self._shares((ratio > 1 / _FAULTY) & (ratio < _FAULTY), np.abs(self._expected) > WEAK)
        if (off := contact < OFF_CONTACT).any():
            change[np.float32(off) @ self._electrodes.T > 0] = np.nan
        return change * self._signs, contact

    def _scaled(self, voltages: np.ndarray) -> np.ndarray:
        return np.where(voltages == 0, np.nan, (voltages * self._factor).real).astype(np.float32).clip(-1e6, 1e6)

    def _admit(self, values: np.ndarray) -> None:
        """A channel that the reference lacks joins it as soon as it and its electrodes look sound."""
        ratio = np.abs(values) / np.hypot(self._expected, WEAK)
        plausible = (ratio < _IMPLAUSIBLE) & (ratio * _IMPLAUSIBLE > (np.abs(self._expected) > WEAK))
        off = self._shares(plausible[None], np.abs(self._expected) > WEAK)[0] < OFF_CONTACT
        joining = np.isnan(self._values) & plausible & (self._electrodes @ off == 0)
        self._values = np.where(joining, values, self._values)
        self._strengths = np.hypot(self._values, WEAK)
        self._incomplete = np.isnan(self._values).any()

    def _shares(self, sound: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """(frames, electrodes): the share of an electrode's channels that are sound, as it senses or as it drives."""
        shares = (np.float32(sound & counted) @ self._roles + 0.7) / (counted @ self._roles + 0.7)[:, None]
        return (shares / np.maximum(0.25, shares.max(axis=2, keepdims=True))).min(axis=0)


def _check_fit(values: np.ndarray, expected: np.ndarray, channels: Channels) -> None:
    known = np.isfinite(values)
    measured, uniform = (np.arcsinh(each[known] / 0.3) for each in (values, expected))
    if not measured @ uniform > _LEAST_AGREEMENT * np.linalg.norm(measured) * np.linalg.norm(uniform):
        raise _wrong_pattern("their signs are not a body's")
    spread = np.cov(np.abs([measured, uniform]))
    if spread[1, 1] > 0.04 and not spread[0, 1] > _LEAST_LIKENESS * np.sqrt(spread[0, 0] * spread[1, 1]) + 1e-6:
        raise _wrong_pattern("the strong and the weak ones are not where a body puts them")
    there, back = (np.abs(values[each] / expected[each]) for each in channels.reciprocals())
    errors = (2 * np.abs(there - back) / (there + back))[np.isfinite(there + back)]
    if len(errors) >= 8 and np.median(errors) > _MOST_NONRECIPROCITY:
        raise _wrong_pattern(f"those that should be each other's reciprocals differ by {np.median(errors):.0%}")
