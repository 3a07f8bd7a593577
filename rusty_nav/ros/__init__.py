"""The nodes. Nothing else imports ROS."""
