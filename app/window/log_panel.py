"""Alarms, marks and actions, newest first. Nobody can edit it."""

from PyQt6.QtWidgets import QListWidget

from app.pipeline.player import Player
from app.pipeline.session import Session
from app.summary import describe_event

_SHOWN = 1000


class LogPanel(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._newest = session, object()
        self.setUniformItemSizes(True)

    def draw(self) -> None:
        source = self._session.source
        events = source.file.events if isinstance(source, Player) and source.logged is not None else self._session.log
        if events and events[-1] is not self._newest:
            self._newest = events[-1]
            self.clear()
            self.addItems([describe_event(event) for event in list(events)[: -_SHOWN - 1 : -1]])
