# The enrolled people who best match one track.

std_msgs/Header header
string track  # The face, voice or person that the list is about.
Hypothesis[] hypotheses  # Up to ten, best first.
float64 confidence  # The probability that the first hypothesis is right.
uint32 enrolled  # How many people were compared.
uint64 revision  # The gallery's revision at the time.
float64 face_rest  # The face LLR of each person who is not listed.
float64 voice_rest  # The voice LLR of each person who is not listed.
QualityEntry[] quality  # Quality measures and other features, for the next node.
string backend  # `neural` or `classic`: the back end that made the list.
