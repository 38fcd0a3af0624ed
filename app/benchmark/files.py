"""Commands on a recording, each as a process of its own, and replay."""

import subprocess
from contextlib import closing
from functools import partial

import numpy as np

from app.benchmark.stock import COMMAND, Stock
from app.benchmark.timing import durations, timed
from app.export.formats import formats_for
from app.instruments import instrument_for
from app.instruments.interface import Options
from app.pipeline.analysis import Analysis
from app.pipeline.player import Player
from app.tables import Row
from drivers.recording.reader import Recording

_LONGEST_EXPORT_S = 600  # a .mat holds no more at this rate


def measure(stock: Stock) -> dict[str, list[Row]]:
    return {"Commands": _commands(stock), "Replay": _replay(stock)}


def _commands(stock: Stock) -> list[Row]:
    def run(*arguments: object) -> float:
        command = partial(subprocess.run, [*COMMAND, *map(str, arguments)], check=True, capture_output=True)
        seconds = durations(command, 5 if arguments == ("--help",) else 1) / 1e3
        for scratch in stock.folder.glob("out.*"):
            scratch.unlink()
        return np.median(seconds)

    rows: list[Row] = [{"command": "--help", "s": run("--help")}]
    path, whole = stock.recording, 60 * stock.minutes
    rows.append(
        {"command": "analyse", "of, s": whole, "s": (taken := run("analyse", path)), "× real time": whole / taken}
    )
    outputs = [("reconstruct", ".npz"), *(("export", suffix) for suffix in formats_for("belt"))]
    for command, suffix in outputs:
        for span in min(whole, _LONGEST_EXPORT_S) * np.array([0.1, 1]):
            taken = run(command, path, "--end", span, "--out", stock.folder / f"out{suffix}")
            rows.append({"command": f"{command} {suffix}", "of, s": span, "s": taken, "× real time": span / taken})
    return rows


def _replay(stock: Stock) -> list[Row]:
    rng = np.random.default_rng(1)
    with closing(Player(Recording(stock.recording))) as player:
        analysis = Analysis(instrument_for(player, Options()), {}, {})

        def seek() -> None:
            player.seek(rng.uniform(15, player.file.duration_s))
            analysis.feed(player.read())

        return [
            timed(f"open {stock.minutes:g} minutes", lambda: Player(Recording(stock.recording)).close(), 3),
            timed("seek, to the new image and waveform", seek, 10),
        ]
