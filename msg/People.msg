# The identity of everyone who is present.

std_msgs/Header header
UserId[] people
