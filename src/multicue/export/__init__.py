"""Taking results elsewhere: folders of figures or panels, Label Studio, and ImageCLEF's run files."""

from multicue.export.outcome import Outcome
from multicue.export.papers import extract_figures
from multicue.export.selection import export_results

__all__ = ["Outcome", "export_results", "extract_figures"]
