"""The warehouse MDP, its solver, obstacles and the goal."""
