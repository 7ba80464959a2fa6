# A segment of speech, from `start` to the header's stamp.

std_msgs/Header header
float64 start  # In seconds, on the stamp's clock.
string track  # The voice track. It is empty while the turn is too short to embed.
bool finished
float64[] loudness  # Sampled at equal intervals from start to end.
QualityEntry[] same_speaker  # For each earlier voice track, the log odds of the same speaker.
Direction[] directions  # Where each part of it came from, if that was measured.
