"""Names for the array types that signatures use."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# The aliases tell the reader the kind of element. Widths vary, so mypy checks only "an array".
Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
# Points in the plane are complex numbers x + iy, so that a rotation is one multiplication.
Points: TypeAlias = NDArray[Any]
