"""What all of the server's sessions share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from crosscheck import Dictionary
from crosscheck.notation import Node
from db.database import Database
from models.lookalikes import Lookalikes
from workbench.checking.checker import Checker
from workbench.display.fonts import Fonts
from workbench.jobs.checking import Checks
from workbench.jobs.running import Jobs
from workbench.review.access import Access

_COMMON_COMPONENT = 3


@dataclass
class Services:
    database: Database
    checker: Checker
    fonts: Fonts
    access: Access

    def __post_init__(self) -> None:
        self.dictionary: Dictionary = self.checker.dictionary
        self.jobs, self.checks = Jobs(), Checks(self.database, self.checker)

    @cached_property
    def lookalikes(self) -> Lookalikes:
        return Lookalikes(
            self.checker.models.weights,
            lambda char: self.dictionary.times_written(Node(char)) >= _COMMON_COMPONENT,
        )
