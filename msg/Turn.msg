# Speech from `start` to the stamp.

std_msgs/Header header
float64 start  # In seconds, on the stamp's clock.
string track  # The speaker's; empty while the turn is too short to tell.
bool finished
float64[] loudness  # At even steps from start to end.
QualityEntry[] same_speaker  # For each earlier voice track, the log odds that it has this speaker.
