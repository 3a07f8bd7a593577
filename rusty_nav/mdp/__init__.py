"""Finite MDPs and POMDPs. Nothing here knows of grids or robots."""
