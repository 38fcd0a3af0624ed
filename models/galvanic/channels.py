"""From a device's readings, however it is wired, to those that an image can be made of."""

import numpy as np

_DRIVEN = 1e-6  # of the strongest current


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.abs(rows).max(axis=1, keepdims=True).clip(1e-300)


class Channels:
    """Voltages between electrodes, and where there are enough others, none on an electrode that carries current."""

    def __init__(self, drive: np.ndarray, sense: np.ndarray) -> None:
        driven, sensed = np.abs(_unit_rows(drive)) > _DRIVEN, _unit_rows(sense) > 0.5
        wired = driven.any(axis=1) & sense.any(axis=1)
        if (np.abs(_unit_rows(drive).sum(axis=1)) > 0.05 * np.abs(_unit_rows(drive)).sum(axis=1)).any():
            raise ValueError("the currents in each row of the drive pattern must add up to zero")
        sensed |= _unit_rows(sense) < -0.5
        apart = wired & ~(driven & sensed).any(axis=1)
        self._own = np.flatnonzero(apart if apart.sum() > 0.2 * wired.sum() else wired)
        self._less = self._factors = np.zeros(0, int)
        self.drive, self.sense = drive[self._own], sense[self._own]
        if (np.abs(_unit_rows(self.sense).sum(axis=1)) > 1e-3).any():
            self._take_differences()
        if len(self.drive) < 2:
            raise ValueError("the pattern has too few readings that both drive and sense")
        # (sense and drive, channels, electrodes): which channels an electrode would spoil by coming off
        self.electrodes = np.float32([np.abs(_unit_rows(each)) > 0.5 for each in (self.sense, self.drive)])
        self.electrodes[self.electrodes.sum(axis=2) > 4] = 0  # among many at once, none stands out

    def __call__(self, readings: np.ndarray) -> np.ndarray:
        """NaN for whatever is missing."""
        readings = np.where(np.abs(readings) < 1e30, readings, np.nan)
        own = readings.take(self._own, axis=-1)
        return own - self._factors * readings.take(self._less, axis=-1) if self._less.size else own

    def reciprocals(self) -> tuple[np.ndarray, np.ndarray]:
        """The channels that are each other with drive and sense exchanged."""
        drives, senses = (
            [np.abs(row).round(3).tobytes() for row in _unit_rows(each)] for each in (self.drive, self.sense)
        )
        place = {pair: index for index, pair in enumerate(zip(drives, senses, strict=True))}
        found = [(index, place[pair[::-1]]) for pair, index in place.items() if place.get(pair[::-1], 0) > index]
        return tuple(np.array(found, int).reshape(-1, 2).T)

    def _take_differences(self) -> None:
        """A potential against ground has an unknown offset, which the next one of the same drive shares."""
        drives = np.unique(self.drive, axis=0, return_inverse=True)[1]
        grounded = np.abs(_unit_rows(self.sense).sum(axis=1)) > 1e-3
        less, factors = np.arange(len(drives)), np.zeros(len(drives), np.float32)
        for each in np.unique(drives[grounded]):
            members = np.flatnonzero(grounded & (drives == each))
            less[members] = np.roll(members, -1)
            factors[members] = self.sense[members].sum(axis=1) / self.sense[less[members]].sum(axis=1)
        sense = self.sense - factors[:, None] * self.sense[less]
        kept = sense.any(axis=1)
        self._own, self._less, self._factors = self._own[kept], self._own[less][kept], factors[kept]
        self.drive, self.sense = self.drive[kept], sense[kept]
