# Someone who is present.

string track  # Their face's track if they have one, else their voice's.
string face_track
string voice_track
Box box  # Their face.
bool visible
bool speaking
float64 voice_certainty  # The probability that `voice_track` is theirs.
