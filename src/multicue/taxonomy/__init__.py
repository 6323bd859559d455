"""The inner structure of labels: what a mistake costs, and what to say when the full label is unsure."""

from pathlib import Path

from multicue.errors import UsageError
from multicue.files import PathName
from multicue.taxonomy.irma import Irma
from multicue.taxonomy.plain import Flat, Paths, Sets

Taxonomy = Flat | Paths | Sets | Irma

PLAIN: dict[str, Taxonomy] = {"flat": Flat(), "paths": Paths(), "sets": Sets()}


def choose_taxonomy(name: str, irma_codes: PathName | None = None) -> Taxonomy:
    """The taxonomy of that name. `irma` needs the IRMA code table, and nothing else takes one."""
    if name not in (*PLAIN, "irma"):
        raise UsageError(f"There is no taxonomy {name!r}. Choose from: {', '.join(PLAIN)}, irma.")
    if (name == "irma") != (irma_codes is not None):
        raise UsageError("--taxonomy irma and --irma-codes FILE go together. Give both or neither.")
    return PLAIN[name] if irma_codes is None else Irma.from_table(Path(irma_codes))


__all__ = ["Flat", "Irma", "Paths", "Sets", "Taxonomy", "choose_taxonomy"]
