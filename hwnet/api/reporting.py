"""Leaving a result in a build folder."""

from collections.abc import Mapping
from typing import Any

from hwnet.bundle.folder import BuildFolder, Report


def record(folder: BuildFolder, report: Report, content: Mapping[str, Any]) -> None:
    folder.write_report(report, content)
