"""Leaving a result in a build folder, and on its page."""

from collections.abc import Mapping
from typing import Any

from hwnet.bundle.folder import BuildFolder, Report
from hwnet.errors import InputError, warn
from hwnet.files import write_file
from hwnet.page.render import render


def record(folder: BuildFolder, report: Report, content: Mapping[str, Any]) -> None:
    """A verdict stands even where it cannot be stored, as in a folder that is read-only."""
    try:
        folder.write_report(report, content)
        refresh(folder)
    except InputError as error:
        warn(f"the folder's reports are not up to date: {error}")


def refresh(folder: BuildFolder) -> None:
    write_file(folder.page, render(folder))
