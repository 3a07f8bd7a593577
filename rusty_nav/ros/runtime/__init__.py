"""What every node needs to run: its process, parameters and subscriptions."""
