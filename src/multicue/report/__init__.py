"""An evaluation as one self-contained page. It is made for sharing, so it names no file."""

from multicue.report.page import write_report

__all__ = ["write_report"]
