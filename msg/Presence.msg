# Someone who is present.

# `face_track` if they have one, otherwise `voice_track`. Someone whose face appears where their
# voice was heard keeps the voice's.
string track
string face_track
string voice_track
Box box  # The bounding box of their face.
bool visible
bool speaking
float64 voice_certainty  # The probability that `voice_track` is theirs.
# In metres in the camera's optical frame, which the header names; NaN if unknown. For a voice off
# camera, only its direction is measured.
geometry_msgs/Point position
float64 facing  # The probability that they face the camera.
bool still  # True for a face that has neither moved nor spoken yet, and so may be a picture.
