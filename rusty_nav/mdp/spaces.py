"""Finite sets of states, actions or observations."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import SupportsIndex

import numpy as np


class Space:
    """Named elements in a fixed order. Arrays over the space follow that order."""

    def __init__(self, elements: Sequence[Hashable]) -> None:
        self._elements = elements

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {element: index for index, element in enumerate(self._elements)}

    def __len__(self) -> int:
        return len(self._elements)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._elements)

    def __getitem__(self, index: SupportsIndex) -> Hashable:
        return self._elements[int(index)]

    def __contains__(self, element: object) -> bool:
        return isinstance(element, Hashable) and element in self._indices

    def __repr__(self) -> str:
        return f'Space({self._elements!r})'

    def index(self, element: Hashable) -> int:
        if element not in self:
            raise ValueError(f'{element!r} is not in the space')
        return self._indices[element]

    def sample(self, rng: np.random.Generator) -> Hashable:
        """An element drawn uniformly."""
        return self._elements[int(rng.integers(len(self)))]
