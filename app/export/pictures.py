"""A snapshot and an animation."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from app.export.destination import Wishes
from app.instruments.interface import Images, Instrument, Scale
from app.pipeline.excerpt import Excerpt
from app.summary import clock

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.image import AxesImage

_MOST_FRAMES, _HIGHEST_RATE = 300, 10  # of an animation; a long span plays faster


def provenance(excerpt: Excerpt) -> str:
    return (
        "SIMULATED data. " if excerpt.source.device.simulated else ""
    ) + "Ringscope is research software, not a medical device."


def draw_slice(axes: Axes, image: np.ndarray, scale: Scale, thorax: bool) -> AxesImage:
    drawn = axes.imshow(image, vmin=scale.low, vmax=scale.high, cmap=_colours(scale), interpolation="bilinear")
    rows = np.flatnonzero(np.isfinite(image).any(axis=1))
    axes.set(ylim=(rows[-1] + 2, rows[0] - 2))
    axes.set_axis_off()
    marks = {"Ventral": (0.5, 1.03), "Dorsal": (0.5, -0.04), "R": (0, 0.5), "L": (1, 0.5)}
    for text, place in marks.items() if thorax else ():
        axes.text(*place, text, transform=axes.transAxes, ha="center", va="center", weight="bold", size=8)
    bar = axes.figure.colorbar(drawn, ax=axes, orientation="horizontal", shrink=0.8, pad=0.06, label=scale.caption)
    bar.ax.locator_params(nbins=4)
    return drawn


def _colours(scale: Scale) -> str:
    return {"tissue": "viridis", "tidal": "Blues_r", "diverging": "berlin"}.get(scale.colours, scale.colours)


class Sheet:
    """An instrument's images of one frame, side by side. What is not trusted is grey."""

    def __init__(self, axes: list[Axes], instrument: Instrument, first: Images) -> None:
        self._scales = instrument.scales(instrument.chosen_method, first)
        thorax = instrument.device.kind != "bench"
        self.drawn = [
            draw_slice(each, first[key][0], scale, thorax)
            for each, (key, scale) in zip(axes, self._scales.items(), strict=False)
        ]

    def show(self, images: Images) -> str:
        """Returns a warning, if one is due."""
        trusted = images.get("trusted", [True])[0]
        for drawn, (key, scale) in zip(self.drawn, self._scales.items(), strict=False):
            drawn.set_data(images[key][0])
            if drawn.get_cmap().name != (colours := _colours(scale) if trusted else "gray"):
                drawn.set_cmap(colours)  # slow: it redraws the colour bar
            if "seen" in images:  # what light did not reach is veiled
                drawn.set_alpha(np.where(images["seen"][0], 1, 0.3))
        veiled = "seen" in images and (np.isfinite(images["mua"]) & ~images["seen"]).any()
        return ("(pale: not seen)" if veiled else "") if trusted else "NOT TRUSTED"


def write_snapshot(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    """Of the span's first frame."""
    _render(excerpt, [excerpt.start_s], dpi=150)[0].save(path, "PNG")


def write_animation(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    span = min(excerpt.end_s, excerpt.source.duration_s + 1e-3) - excerpt.start_s
    step = max(
        wishes.every * excerpt.source.duration_s / max(1, excerpt.source.count - 1),
        span / _MOST_FRAMES,
        1 / _HIGHEST_RATE,
    )
    times = excerpt.start_s + step * np.arange(max(1, math.ceil(span / step)))
    pages = _render(excerpt, times.tolist(), dpi=80)
    palette = pages[0].quantize(method=Image.Quantize.MAXCOVERAGE)  # its colour bars hold every colour
    first, *rest = (page.quantize(palette=palette, dither=Image.Dither.NONE) for page in pages)
    first.save(
        path,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=1000 * (step if step < 0.2 else 0.1 if len(rest) > 40 else 0.5),
        loop=0,
    )


def _render(excerpt: Excerpt, times: list[float], dpi: int) -> list[Image.Image]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    instrument, sheet, pages = excerpt.instrument, None, []
    figure = Figure((8, 4.6), dpi, layout="constrained")
    canvas, title = FigureCanvasAgg(figure), figure.suptitle("0")
    figure.supxlabel(provenance(excerpt), size=8)
    for frame in excerpt.frames_at(times):
        images = instrument.reconstruct([frame], instrument.chosen_method)
        if not sheet:
            count = len(instrument.scales(instrument.chosen_method, images))
            sheet = Sheet(list(figure.subplots(1, count, squeeze=False)[0]), instrument, images)
            changing = [title, *(part for each in sheet.drawn for part in (each, *each.axes.texts))]
            background = _draw_without(changing, canvas)
        title.set_text(
            f"{clock(frame.time_s)}.{int(frame.time_s * 10 % 10)}  {instrument.chosen_method}  {sheet.show(images)}"
        )
        canvas.restore_region(background)
        for part in changing:
            figure.draw_artist(part)
        pages.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))
    return pages


def _draw_without(changing: list[Artist], canvas: FigureCanvasAgg) -> Any:
    """What all pages share, drawn once, as text is slow."""
    canvas.figure.draw_without_rendering()
    canvas.figure.set_layout_engine("none")
    for part in changing:
        part.set_visible(False)
    canvas.draw()
    for part in changing:
        part.set_visible(True)
    return canvas.copy_from_bbox(canvas.figure.bbox)
