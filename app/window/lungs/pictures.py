"""The images that the thorax view can show, each with its scale."""

from dataclasses import replace

import numpy as np

from app.instruments.interface import Images, Instrument, Result, Scale
from app.lungs.imager import LungImager
from app.lungs.watcher import LungWatcher
from app.window.slice_view import THORAX_MARKS, Rim
from models.fem.electrode_model import trace
from models.profiles.parts import IMAGE_SIZE

ABSOLUTE = "Absolute"
CHANGE = "Change"
TIDAL = "Tidal"
DELAY = "Delay"
PERMITTIVITY = "Permittivity"


def thorax_rim(imager: LungImager, small: bool = False) -> Rim:
    half_width = imager.outline.pixel_mm * IMAGE_SIZE / 2
    outline, sensors = (
        trace(imager.outline, turns)[0] / half_width for turns in (np.linspace(0, 1, 181), imager.electrodes.turns())
    )
    return Rim(outline, sensors[:0], ("", "L", "", "R")) if small else Rim(outline, sensors, THORAX_MARKS)


def tidal_scale(peak: float, caption: str = "Tidal change of aeration, a.u.") -> Scale:
    """Its top moves in steps, so that breaths can be compared by eye."""
    return Scale(0, round_up(peak), caption, "tidal")


def round_up(value: float) -> float:
    return float(f"{2 ** (np.ceil(2 * np.log2(max(value, 1e-4))) / 2):.2g}")


def picture(
    mode: str,
    method: str,
    result: Result | None,
    reference: Images | None,
    watcher: LungWatcher,
    instrument: Instrument,
) -> tuple[np.ndarray | None, Scale, str]:
    """The image, its scale, and what is lacking if there is no image."""
    imager, breath = watcher.imager, watcher.breath
    if mode in (TIDAL, DELAY):
        if not breath:
            return None, Scale(0, 1, "", "tidal"), "Waiting for a breath"
        if mode == TIDAL:
            return (imager.outline.to_images(100 * breath.tidal_image), tidal_scale(100 * breath.tidal_image.max()), "")
        scale = Scale(0, 100, "Ventilation delay, % of inspiration", "inferno")
        return imager.outline.to_images(np.nan_to_num(breath.delay_image)), scale, ""
    if not result:
        return None, Scale(0, 1, ""), ""
    if mode == PERMITTIVITY:
        image = result.images.get("permittivity", [None])[0]
        return (
            image,
            Scale(0, 100, f"Relative permittivity ({method})", "cividis"),
            (f"{method} gives no permittivity" if image is None else ""),
        )
    ((key, usual),) = instrument.scales(method, result.images).items()
    if mode == ABSOLUTE:
        return result.images[key][0], replace(usual, caption=f"{usual.caption} ({method})"), ""
    reach = float(f"{(usual.high - usual.low) / 6:.1g}")
    scale = Scale(-reach, reach, f"← air   Change, S/m ({method})   fluid →", "diverging")
    return (
        (result.images[key][0] - reference[key][0], scale, "")
        if reference
        else (None, scale, "Waiting for a reference")
    )
