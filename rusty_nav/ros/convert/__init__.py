"""Messages to and from our own types."""
