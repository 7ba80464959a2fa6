# Asks the ID node that owns a track for its samples.

std_msgs/Header header
string track
float64[] spans  # For a voice: start and end of each stretch of speech that is wanted; empty for all.
