"""Maps, cells, beliefs, the slip kernel, the grid's sensors and ray casting."""
