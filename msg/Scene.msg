# Everyone who is present.

std_msgs/Header header
Presence[] people
string user  # The track of the one whom the robot is talking to.
bool doubted  # The user's lips were still during speech that has no speaker yet.
