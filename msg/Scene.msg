# Everyone who is present.

std_msgs/Header header
Presence[] people
string user  # The track of the one whom the robot is talking to.
