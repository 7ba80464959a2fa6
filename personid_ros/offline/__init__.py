"""The graph without ROS: bags, staged scenes, evaluation, calibration and reports."""
