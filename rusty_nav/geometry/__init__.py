"""Poses, velocities and transforms."""
