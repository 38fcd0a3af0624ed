"""The bedside screen: the thorax and the state of each lung, beside waveforms, trends and the log."""

from typing import cast

from PyQt6.QtWidgets import QFrame

from app.alarms.engine import Alarm
from app.instruments.interface import Result
from app.lungs.state import LungState, lung_state
from app.lungs.watcher import LungWatcher
from app.pipeline.display import Display
from app.pipeline.session import Session
from app.window import theme
from app.window.log_panel import LogPanel
from app.window.lungs.live import LivePanel
from app.window.lungs.peep import PeepPanel
from app.window.lungs.pictures import modes_of, picture, thorax_rim
from app.window.lungs.trends import TrendPanel
from app.window.slice_view import SliceView
from app.window.view import View
from app.window.widgets import Page, button, column, label, panel, picker, restyle, row, tabs
from models.lungs.measures import SIDES

_POOR_CONTACT = 0.3


class LungCard(QFrame):
    def __init__(self, side: str) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.state = label(role="state", elastic=True)
        self._caption = label(role="caption", elastic=True)
        self._side = side
        self.setLayout(layout := column(self._caption, self.state, spacing=0))
        layout.setContentsMargins(14, 8, 8, 8)

    def present(self, state: LungState) -> None:
        self.state.setText(state.text)
        self._caption.setText(f"{self._side.upper()} LUNG" + (f"  ·  {state.detail}" if state.detail else ""))
        if state.priority:
            fill = theme.ALARM_COLOURS[state.priority]
            ink = theme.ALARM_TEXT[state.priority]
            restyle(self, f"QFrame {{ background: {fill}; color: {ink} }}")
        else:
            restyle(self, f"QLabel[role=state] {{ color: {theme.GOOD if state.clear else theme.MUTED} }}")


class LungView(View):
    def __init__(self, session: Session, display: Display) -> None:
        super().__init__(session, display)
        imager = self.watcher.imager
        self.mode = picker(modes_of(session.instrument, imager), self.draw_images)
        self.slices = [SliceView(thorax_rim(imager)) for _ in range(2)]
        self.cards = {side: LungCard(side) for side in SIDES}
        self.live = LivePanel(session)
        self.trends = Page(lambda: TrendPanel(self.watcher))
        self.peep = Page(lambda: PeepPanel(session))
        self.log = LogPanel(session)
        self.tabs = tabs({"Live": self.live, "Trends": self.trends, "PEEP trial": self.peep, "Log": self.log})
        self.pickers.addWidget(self.mode)
        self.pickers.addStretch(1)
        self.pickers.addWidget(button("Set reference", self._set_reference, "R"))
        thorax = column(self.pickers, (row(*((each, 1) for each in self.slices)), 1))
        cards = row(*((card, 1) for card in self.cards.values()))
        self.setLayout(row((column((panel(thorax), 1), cards), 11), (self.tabs, 9)))
        self._drawn: list[object] = [None, None]
        self.shown: Result | None = None  # in the first slice

    @property
    def watcher(self) -> LungWatcher:
        return cast(LungWatcher, self.session.analysis.watcher)

    def draw_images(self) -> None:
        methods = self.display.methods
        mode = self.mode.currentText()
        watcher = self.watcher
        self.slices[1].setVisible(len(methods) > 1)
        for index, (view, method) in enumerate(zip(self.slices, methods, strict=False)):
            result, doubt = self.display.result(method), self.doubt(method)
            reference = self.display.reference(method)
            state = result and result.frame.time_s, method, mode, doubt, id(reference)
            if self.frozen:
                self._drawn[index] = None
                view.freeze(doubt)
            elif state != self._drawn[index]:
                self._drawn[index] = state
                image, scale, lack = picture(mode, method, result, reference, watcher, self.session.instrument)
                view.sensor_states = self._contacts() if result and not self.session.source.health.problem else ()
                self.shown = self.shown if index else result
                view.present(image, scale, doubt or lack)

    def draw_rest(self, alarms: list[Alarm]) -> None:
        doubted = bool(self.session.doubt())
        for side, card in self.cards.items():
            card.present(lung_state(side, self.watcher, alarms, doubted))
        page = self.tabs.currentWidget()
        if page is self.live:
            self.live.draw(self.watcher, doubted, self.frozen)
        elif page is self.trends:
            self.trends.content.draw(self.watcher, self.session.analysis.marks)
        elif page is self.peep:
            self.peep.content.draw(self.watcher.history)
        else:
            self.log.draw()

    def _contacts(self) -> tuple[str, ...]:
        signal = self.watcher.signal
        poor = (signal.contact < _POOR_CONTACT).tolist()
        return tuple("off" if index in signal.off else "poor" if weak else "good" for index, weak in enumerate(poor))

    def _set_reference(self) -> None:
        self.display.set_reference()
        self.session.post("reference")
