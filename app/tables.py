"""Tables of figures as text."""

import math

type Row = dict[str, object]


def as_text(tables: dict[str, list[Row]]) -> str:
    lines = []
    for title, rows in tables.items():
        cells = cells_of(rows)
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines += ["", title, *("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in cells)]
    return "\n".join(lines)


def cells_of(rows: list[Row]) -> list[list[str]]:
    def cell(value: object) -> str:
        if isinstance(value, str | int):
            return str(value)
        return f"{float(f'{value:.3g}'):g}" if value is not None and math.isfinite(value) else "–"  # type: ignore[arg-type]

    columns = list(dict.fromkeys(key for row in rows for key in row))
    return [columns, *([cell(row.get(key)) for key in columns] for row in rows)]
