"""Draws what the graph believes on a camera frame. It needs no ROS."""
