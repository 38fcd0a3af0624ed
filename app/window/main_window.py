"""The window round every instrument's view: the source, the alarms, the commands and the status."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent, QShortcut
from PyQt6.QtWidgets import QApplication, QMainWindow, QMessageBox, QWidget

from app.alarms.engine import AUDIO_PAUSE_S, Alarm
from app.alarms.messages import messages
from app.instruments.interface import Options
from app.logs import describe_failure, log_failure
from app.pipeline.display import Display
from app.pipeline.launch import Launch
from app.pipeline.player import Player
from app.pipeline.recorder import default_path
from app.pipeline.session import Plan, Session
from app.settings import load_settings
from app.summary import clock
from app.window import theme
from app.window.banner import Banner
from app.window.breast.view import BreastView
from app.window.commands import Commands
from app.window.jobs import Job
from app.window.lungs.view import LungView
from app.window.replay_bar import ReplayBar
from app.window.source_bar import SourceBar
from app.window.speaker import Speaker
from app.window.status import StatusLine
from app.window.switchboard import Switchboard
from app.window.view import View
from app.window.widgets import button, column, label, later, row
from drivers.dialect import Request
from drivers.files.hints import Unstated

VIEWS: dict[str, Callable[[Session, Display], View]] = {"belt": LungView, "bench": BreastView, "galvanic": LungView}


class MainWindow(QMainWindow):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        theme.use_dark_style()
        self.setWindowTitle("Ringscope")
        self.setAcceptDrops(True)
        self.settings, complaint = load_settings()
        self.launch = replace(launch, plan=replace(launch.plan, remembered=self.settings.limits.model_dump()))
        self.view: View | None = None
        self.replay: ReplayBar | None = None
        self._speaker: Speaker | None = None
        self._switchboard = Switchboard(self)
        # Python collects by the number of objects, and a closed source leaves few, but large ones.
        self._sweeper = later(self, 1000, gc.collect)
        self._scale, self._rescaler = 0.0, later(self, 60, self._rescale)

        self.sources = SourceBar(self.open)
        self.banner = Banner()
        self.status = StatusLine()
        self.commands = Commands(self)
        self.acknowledge = button("Acknowledge", lambda: self.post("acknowledge"), "A")
        self.pause_audio = button("Pause audio", self._pause_audio, checkable=True)
        self.freeze = button("Freeze", self._freeze, "F", checkable=True)
        self._notice = label(role="notice", elastic=True)
        self.message = label(role="notice", elastic=True)
        self.message.setWordWrap(True)
        self._message_row, self._stage = QWidget(), column()
        self._message_row.setLayout(row((self.message, 1), button("Dismiss", lambda: self.tell(""))))
        self.setCentralWidget(centre := QWidget())
        layout = column(
            row(self.sources, None, self.freeze, *self.commands.buttons, spacing=6),
            row((self.banner, 1), self.acknowledge, self.pause_audio),
            self._notice,
            self._message_row,
            (self._stage, 1),
            self.status,
        )
        layout.setContentsMargins(10, 8, 10, 6)
        centre.setLayout(layout)
        centre.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.tell(complaint)
        QShortcut("F11", self, lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen))
        QShortcut("P", self, self.pause_audio.click)
        for interval_ms, work in (12, self._draw_images), (80, self._draw_rest), (500, self._draw_status):
            timer = QTimer(self)
            timer.setTimerType(Qt.TimerType.PreciseTimer)
            timer.timeout.connect(partial(self._guarded, work))
            timer.start(interval_ms)
        self.resize(1280, 720)

    @property
    def session(self) -> Session | None:
        return self.view.session if self.view else None

    def attach(self, session: Session) -> None:
        self.detach()
        display = Display(session)
        try:
            self.view = VIEWS[session.source.device.kind](session, display)
        except BaseException:  # nothing may go on unseen
            self._switchboard.close(session)
            self._switchboard.close(display)
            raise
        self.view.relaunch.connect(self.relaunch)
        self._stage.addWidget(self.view, 1)
        if isinstance(session.source, Player):
            self.replay = ReplayBar(session.source)
            self._stage.addWidget(self.replay)
        self.sources.attach(session)
        self.commands.attach(session)
        self.freeze.setChecked(False)
        if centre := self.centralWidget():
            centre.setFocus()
        self._draw_status()

    def detach(self) -> None:
        view, self.view = self.view, None
        if view:
            self.commands.detach()
            self._switchboard.close(view.session)
            self._switchboard.close(view.display)
            self._sweeper.start()
        for part in filter(None, (view, self.replay)):
            part.hide()
            part.deleteLater()
        self.replay = None

    def shut_down(self) -> None:
        """Returns once every recording is whole."""
        self.hide()
        self.detach()
        for job in self.findChildren(Job):
            job.abandon()
        for timer in self.findChildren(QTimer):  # one that fires as the window is collected would crash Python
            timer.stop()
        self._switchboard.wait()

    def open(self, source: str) -> None:
        """The present source goes on until the new one works."""
        if not self._may_leave():
            return
        plan = Plan(record_hardware=self.launch.plan.record_hardware, remembered=self.settings.limits.model_dump())
        self.start(Launch(source, Request(baud=self.launch.request.baud), Options(), plan))

    def start(self, launch: Launch) -> None:
        def opened(session: Session) -> None:
            self.launch = launch
            self.attach(session)

        def failed(message: str, error: BaseException) -> None:
            if isinstance(error, Unstated):
                self.commands.ask_about(launch, error)
            else:
                self.tell(message)

        if self.session and self.session.connection.live and launch.source == self.launch.source:
            self.detach()  # a port opens only once
        self._switchboard.open(launch, opened, failed)

    def relaunch(self, request: Request, calibration: Path | None = None) -> None:
        """The same device with another setup, which needs a recording of its own."""
        was_recording = bool(self.session and self.session.recorder)
        plan = replace(
            self.launch.plan,
            record=default_path() if was_recording else None,
            remembered=self.settings.limits.model_dump(),
        )
        self.start(Launch(self.launch.source, request, replace(self.launch.options, calibration=calibration), plan))

    def post(self, kind: str, **detail: object) -> None:
        if self.session:
            self.session.post(kind, **detail)

    def tell(self, message: str) -> None:
        self.message.setText(message)
        self._message_row.setVisible(bool(message))

    def report_failure(self, error: BaseException) -> None:
        if describe_failure(error) != self.message.text():  # one that repeats is logged once
            self.tell(log_failure(error))

    def alarms(self) -> list[Alarm]:
        if self.replay and self.replay.player.logged is not None and not self.replay.fresh.isChecked():
            return self.replay.player.alarms_then()
        return self.session.analysis.alarms.shown() if self.session else []

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if self._scale:
            self._rescaler.start()  # apart from the new layout's paint, as each takes long
        else:
            self._rescale()

    def _rescale(self) -> None:
        scale = max(1, int(8 * min(self.width() / 1280, self.height() / 720) ** 0.85) / 8)
        if scale != self._scale:
            self._scale = scale
            self.setStyleSheet(theme.style_sheet(scale))

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and not self._may_leave():
            return event.ignore()
        self.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped_file(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (path := _dropped_file(event)):
            self.open(path)

    def _may_leave(self) -> bool:
        session = self.session
        if not session or not session.connection.live or session.source.device.simulated or not session.running:
            return True
        buttons = QMessageBox.StandardButton
        question = "Stop monitoring? Alarms and the recording will end."
        return QMessageBox.question(self, "Ringscope", question, buttons.Yes | buttons.No, buttons.No) == buttons.Yes

    def _guarded(self, draw: Callable[[], None]) -> None:
        """If anything fails to be drawn, the view is taken down, so that it cannot look live."""
        try:
            draw()
        except Exception as error:
            if self.view:
                self.view.hide()
                self.view.session.reconstruction.fail("The display failed")
            self.report_failure(error)

    def _draw_images(self) -> None:
        if self.view and not self.view.isHidden():
            self.view.draw_images()

    def _draw_rest(self) -> None:
        if not (session := self.session):
            return self.banner.present([], "No source")
        alarms, engine = self.alarms(), session.analysis.alarms
        self.banner.present(messages(alarms), "Not monitoring" if session.doubt() else "No alarms")
        self.acknowledge.setEnabled(any(not alarm.acknowledged for alarm in alarms))
        self.pause_audio.setChecked(bool(engine.pause_left_s))
        self.pause_audio.setText(f"Audio paused {clock(engine.pause_left_s)}" if engine.pause_left_s else "Pause audio")
        if self._speaker:
            self._speaker.sound(engine.audible() if session.connection.live else None)
        if self.replay:
            self.replay.draw()
        if self.view and not self.view.isHidden():
            self.view.draw_rest(alarms)
        if session.over:
            QApplication.exit()

    def _draw_status(self) -> None:
        if session := self.session:
            self.status.draw(session)
            self.sources.draw()
            self._notice.setText(session.instrument.notice)
            self._notice.setVisible(bool(session.instrument.notice))
            if session.connection.live and self.isVisible():
                self._speaker = self._speaker or Speaker()
                session.analysis.alarms.update(0, {"sound_unavailable": not self._speaker.available})

    def _pause_audio(self) -> None:
        self.post("pause_audio", seconds=AUDIO_PAUSE_S if self.pause_audio.isChecked() else 0)

    def _freeze(self) -> None:
        if self.view:
            self.view.frozen = self.freeze.isChecked()
            self.post("freeze" if self.view.frozen else "unfreeze")


def _dropped_file(event: QDropEvent) -> str:
    data = event.mimeData()
    return data.urls()[0].toLocalFile() if data and data.hasUrls() else ""
