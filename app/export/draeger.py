"""Images in the layout of Dräger's .bin files, which eitprocessing loads with vendor="draeger"."""

from pathlib import Path

import numpy as np

from app.export.destination import Wishes
from app.export.story import events_of
from app.lungs.watcher import PRESSURE
from app.pipeline.excerpt import Excerpt

_FRAME = np.dtype(
    [
        ("day", "<f8"),
        ("unused", "<f4"),
        ("image", "<f4", (32, 32)),
        ("breath_mark", "<i4"),
        ("event_count", "<i4"),
        ("event_text", "S30"),
        ("timing_error", "<i4"),
        ("ventilator", "<f4", 52),
    ]
)
_MISSING = -3e38
_MBAR_PER_CMH2O = 0.980665


def write_bin(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    instrument, method = excerpt.instrument, excerpt.instrument.chosen_method
    marks = [each for each in events_of(excerpt, wishes.notes) if each.kind in ("mark", "note", "peep_step")]
    baseline, count, text, trusted = None, 0, "", True
    with path.open("wb") as file:
        for frames in excerpt.batches(wishes.every, instrument.batch_size(method)):
            images = instrument.reconstruct(frames, method)
            falling = np.nan_to_num(images["conductivity" if "conductivity" in images else "change"])
            baseline = falling[0] if baseline is None else baseline
            records = np.zeros(len(frames), _FRAME)
            records["image"] = (baseline - falling).reshape(-1, 32, 2, 32, 2).mean(axis=(2, 4))
            records["ventilator"] = _MISSING
            for record, frame, good in zip(records, frames, images.get("trusted", [True] * len(frames)), strict=True):
                if good != trusted:
                    count = count + 1
                    text = "trusted" if good else "not trusted"
                    trusted = good
                elif marks and marks[0].time_s <= frame.time_s:
                    mark = marks.pop(0)
                    count, text = count + 1, mark.detail.get("text") or mark.kind
                record["day"], record["event_count"] = frame.time_s / 86_400 % 1, count
                record["event_text"] = text.encode()[:30].decode(errors="ignore").encode().ljust(30)
                if np.isfinite(pressure := frame.auxiliary.get(PRESSURE, np.nan)):
                    record["ventilator"][0] = _MBAR_PER_CMH2O * pressure
            records.tofile(file)
        if file.tell() < 2 * _FRAME.itemsize:
            raise ValueError("eitprocessing needs at least two frames")
