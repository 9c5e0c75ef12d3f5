"""What an edit needs of a `KnowledgeGraph`, whose own methods make edits."""

from contextlib import AbstractContextManager
from typing import Protocol

from kg.graph.change import Change
from kg.graph.view import View


class Editable(Protocol):
    def view(self) -> View: ...

    def edit(self, description: str) -> AbstractContextManager[Change]: ...
