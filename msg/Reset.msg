# Drop all evidence and samples of some tracks.

std_msgs/Header header
string[] tracks  # Empty for every track.
