"""The live path with no window, at ever higher rates."""

import time
from contextlib import closing

from app.benchmark.stock import Stock
from app.pipeline.launch import Launch
from app.pipeline.session import Plan
from app.tables import Row
from drivers.dialect import Request

_SECONDS = 8


def measure(stock: Stock) -> dict[str, list[Row]]:
    with stock.belt() as url:
        return {"Headless and recording": [_stream(stock, url, rate) for rate in (100, 500, 1000, 2000)]}


def _stream(stock: Stock, url: str, rate: int) -> Row:
    plan = Plan(stock.folder / f"live-{rate}.ring", seconds=_SECONDS)
    with closing(Launch(url, Request(rate), plan=plan).start()) as session:
        while not session.analysis.frames and session.running:
            time.sleep(0.005)
        started, used, before = time.monotonic(), time.process_time(), session.source.health.frames
        while session.running:
            time.sleep(0.02)
        elapsed = time.monotonic() - started
        cores = (time.process_time() - used) / elapsed
    return {
        "frames/s asked": rate,
        "analysed a second": (session.analysis.frames - before) / elapsed,
        "lost or skipped": session.source.health.lost + session.reconstruction.skipped,
        "cores": cores,
    }
