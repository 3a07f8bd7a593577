"""The warehouse MDP and its fast solver."""
