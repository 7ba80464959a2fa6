# Asks the ID node that owns a track for its samples.

std_msgs/Header header
string track
