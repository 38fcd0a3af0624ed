"""Unexpected errors go to a log file, with their tracebacks."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path


def log_path() -> Path:
    return user_log_path("ringscope", appauthor=False) / "ringscope.log"


def start_logging() -> None:
    with suppress(OSError):  # with nowhere to write, errors still reach standard error
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")


def log_failure(error: BaseException) -> str:
    """Returns what to tell the user."""
    start_logging()
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return describe_failure(error)


def describe_failure(error: BaseException) -> str:
    return f"Unexpected error: {error!r}. See {log_path()}"
