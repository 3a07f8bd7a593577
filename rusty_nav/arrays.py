"""Names for the array types that signatures use."""

from typing import Any

from numpy.typing import NDArray

# The aliases tell the reader the kind of element. Widths vary, so mypy checks only "an array".
type Floats = NDArray[Any]
type Ints = NDArray[Any]
type Mask = NDArray[Any]
# Points in the plane are complex numbers x + iy, so that a rotation is one multiplication.
type Points = NDArray[Any]
