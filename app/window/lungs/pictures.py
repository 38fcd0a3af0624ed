"""The images that the thorax view can show, each with its scale."""

from dataclasses import replace

import numpy as np

from app.instruments.interface import Images, Instrument, Result, Scale, round_up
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
SEGMENTS = "Segments"


def modes_of(instrument: Instrument, imager: LungImager) -> list[str]:
    if instrument.device.wiring:
        return [SEGMENTS] * (instrument.default_method == "tank-net") + [CHANGE, TIDAL, DELAY]
    return [ABSOLUTE, CHANGE, TIDAL, DELAY] + [PERMITTIVITY] * imager.anatomical


def thorax_rim(imager: LungImager, small: bool = False) -> Rim:
    half_width = imager.outline.pixel_mm * IMAGE_SIZE / 2
    outline, sensors = (
        trace(imager.outline, turns)[0] / half_width for turns in (np.linspace(0, 1, 181), imager.electrodes.turns())
    )
    return Rim(outline, sensors[:0], ("", "L", "", "R")) if small else Rim(outline, sensors, THORAX_MARKS)


def tidal_scale(peak: float, caption: str = "Tidal change of aeration, a.u.") -> Scale:
    return Scale(0, round_up(peak), caption, "tidal")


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
    scales = instrument.scales(method, result.images)
    key, usual = next(iter(scales.items()))
    if mode == ABSOLUTE:
        return result.images[key][0], replace(usual, caption=f"{usual.caption} ({method})"), ""
    if mode == SEGMENTS:
        if "segments" not in scales:
            return None, usual, f"{method} gives no segments"
        segments = result.images["segments"][0]
        margin = len(segments) / 2 * (IMAGE_SIZE * imager.outline.pixel_mm / 2 / imager.outline.semi_axes_mm[0] - 1)
        return np.pad(segments.astype(np.float32), round(margin)), scales["segments"], ""
    if key == "change":  # already a difference; the scale follows the breath
        reach = round_up(1.5 * breath.tidal_image.max()) if breath else usual.high
        scale = Scale(-reach, reach, f"← more air   Relative change ({method})   less air →", "diverging")
    else:
        reach = float(f"{(usual.high - usual.low) / 6:.1g}")
        scale = Scale(-reach, reach, f"← air   Change, S/m ({method})   fluid →", "diverging")
    if reference is None:
        return None, scale, "Waiting for a reference"
    return result.images[key][0] - reference.get(key, [0])[0], scale, ""
