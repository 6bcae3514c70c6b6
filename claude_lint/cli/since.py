"""The value of `--since`."""

import re
from datetime import UTC, datetime, timedelta

import click


def moment(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if span := re.fullmatch(r"(\d{1,4})([dw]?)", text.strip()):
            return datetime.now(UTC) - timedelta(days=int(span[1]) * (7 if span[2] == "w" else 1))
        if (date := datetime.fromisoformat(text.strip()).astimezone(UTC)) > datetime.now(UTC):
            raise click.BadParameter("that date has not come yet")
        return date
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter("give a date such as 2026-11-01, or a number of days such as 90d") from None
