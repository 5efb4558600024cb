"""One line per event on standard error, as `key=value` pairs or as JSON."""

import logging
import sys

import structlog
from structlog import processors
from structlog.typing import Processor


def configure_logs(log_format: str) -> None:
    stamps: list[Processor] = [
        processors.add_log_level,
        processors.TimeStamper("%Y-%m-%dT%H:%M:%SZ", key="time"),
        processors.format_exc_info,
    ]
    renderer: Processor = (
        processors.JSONRenderer(ensure_ascii=False)
        if log_format == "json"
        else processors.LogfmtRenderer(key_order=["time", "level", "event"], bool_as_flag=False)
    )
    structlog.configure(
        [*stamps, renderer], logger_factory=structlog.WriteLoggerFactory(sys.stderr)
    )
    # Libraries log whole addresses, secrets included, below the warning level.
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=stamps))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
