"""The `rusty-nav` command, terminal views and plots."""
