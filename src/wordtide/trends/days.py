"""Days are numbered by `date.toordinal`, and begin at midnight in the configured zone."""

from datetime import date, datetime, time, tzinfo

HISTORY_DAYS = 366
# Earlier dates are mistakes, and some cannot be converted between zones.
_FIRST_TIME = 0


def day_of(seconds: float, zone: tzinfo) -> int:
    return datetime.fromtimestamp(max(seconds, _FIRST_TIME), zone).toordinal()


def start_of(day: int, zone: tzinfo) -> int:
    return int(datetime.combine(date.fromordinal(day), time(), zone).timestamp())
