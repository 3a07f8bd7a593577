"""The nodes' topics at grid level."""
