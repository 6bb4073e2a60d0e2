"""What a format did when it followed a plan."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from workbench.rewrite.plan import Change


@dataclass
class Report:
    changes: list[tuple[str, str, Change]] = field(default_factory=list)
    """Each with its file and its headword."""
    kept: dict[str, None] = field(default_factory=dict)
    """The files that are still used as images."""
    companions: dict[str, Path | bytes] = field(default_factory=dict)
    """Files that must stand beside the output, by their path from its folder."""
    warnings: list[str] = field(default_factory=list)

    def add(self, file: str, headword: str, change: Change | None) -> None:
        if change:
            self.changes.append((file, headword, change))
        if not change or change.keeps_image:
            self.kept[file] = None

    @property
    def written(self) -> int:
        """How many occurrences became text."""
        return sum(not change.keeps_image for _, _, change in self.changes)
