"""Shows what the graph believes, on a camera frame and in a terminal. It needs no ROS."""
