"""Reading and replaying bags."""
