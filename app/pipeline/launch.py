"""Everything needed to start a session."""

from dataclasses import dataclass, field

from app.instruments.interface import Log, Options
from app.pipeline.session import Plan, Session
from app.pipeline.sources import connect
from drivers.dialect import Request


@dataclass(frozen=True)
class Launch:
    source: str
    request: Request = field(default_factory=Request)
    options: Options = field(default_factory=Options)
    plan: Plan = field(default_factory=Plan)

    def start(self, paced: bool = True, on_event: Log | None = None) -> Session:
        """A file plays in real time if `paced`, and otherwise at full speed."""
        return Session(connect(self.source, self.request, self.options, paced), self.options, self.plan, on_event)
