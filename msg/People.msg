# The belief about everyone who is present.

std_msgs/Header header
UserId[] people
