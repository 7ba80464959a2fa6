# Everyone who is present.

std_msgs/Header header
Presence[] people
string user  # The track of the person whom the robot is talking to.
float64 visitor_memory  # As in `FaceTracks`.
