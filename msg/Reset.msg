# Tells the nodes to discard all observations and samples of some tracks.

std_msgs/Header header
string[] tracks  # Empty for every track.
bool keep_faces  # The faces in view keep their tracks, and are identified again.
