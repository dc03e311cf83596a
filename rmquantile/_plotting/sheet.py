"""A stand-in for matplotlib axes that only keeps the scenes, for R to paint."""

from .scene import Mark, Scene
from .views import View


class Sheet:
    """Pass one as `ax`. Each new panel, or matrix of panels, goes to the right of the others.

    Attributes
    ----------
    scenes : dict
        The panels, by row and column.
    view : View or None
        The view to draw in, if it is not to be chosen from the data.
    """

    def __init__(self, scenes: dict[tuple[int, int], Scene] | None = None) -> None:
        self.scenes = {} if scenes is None else scenes
        self.view: View | None = None

    @property
    def key(self) -> list[Mark]:
        """The entries of all the panels' legends."""
        return [mark for scene in self.scenes.values() for mark in scene.key]

    @property
    def key_title(self) -> str:
        """The title of the legend."""
        return max((scene.key_title for scene in self.scenes.values()), default="")

    def add(self, scenes: dict[tuple[int, int], Scene]) -> None:
        """Keep some panels."""
        first = max((column + 1 for _, column in self.scenes), default=0)
        self.scenes.update({(row, first + column): s for (row, column), s in scenes.items()})
