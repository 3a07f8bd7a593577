"""Policies on the belief, driving and safety."""
