"""One self-contained HTML page of tables and figures. The tables are also printed, and kept as JSON."""

import base64
import io
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from app.tables import Row, cells_of

_STYLE = "body{font:15px sans-serif;max-width:70em;margin:2em auto}"
_STYLE += "td,th{padding:.2em .7em;text-align:right}img{max-width:100%}"


@dataclass(frozen=True)
class Trial:
    """What to evaluate. None is the subject's own default."""

    count: int | None = None
    seed: int = 0
    methods: list[str] = field(default_factory=list)
    data: Path | None = None
    snr_db: list[float] = field(default_factory=list)
    hours: float = 1
    network: Path | None = None
    progress: Callable[[float], None] = lambda share: None


class Report:
    def __init__(self, title: str) -> None:
        self._parts = [
            f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title><style>{_STYLE}</style>",
            f"<h1>{escape(title)}</h1>",
        ]
        self.tables: dict[str, list[Row]] = {}
        self.printed: dict[str, list[Row]] = {}

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, title: str, rows: list[Row], printed: bool = True) -> None:
        self.tables[title] = rows
        if printed:
            self.printed[title] = [
                {key: value for key, value in row.items() if not key.endswith((" median", " sd"))} for row in rows
            ]
        head, *body = cells_of(rows)
        lines = [
            "".join(f"<{tag}>{escape(cell)}" for cell in cells)
            for tag, cells in [("th", head), *(("td", each) for each in body)]
        ]
        self._parts.append(f"<h2>{escape(title)}</h2><table><tr>{'<tr>'.join(lines)}</table>")

    def figure(self, title: str, figure: Figure) -> None:
        figure.savefig(picture := io.BytesIO(), format="png", dpi=80)
        self._parts.append(
            f'<h2>{escape(title)}</h2><img src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
        )

    def save(self, folder: Path) -> None:
        (folder / "report.html").write_text("\n".join(self._parts), "utf-8")
        plain = {
            title: [
                {key: None if value != value or value == math.inf else value for key, value in row.items()}
                for row in rows
            ]
            for title, rows in self.tables.items()
        }
        (folder / "tables.json").write_text(json.dumps(plain, indent=1, default=float))
