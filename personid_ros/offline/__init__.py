"""Runs the graph without ROS, on bags and media files, and writes reports."""
