# A face that is in view, or was a moment ago.

string track
Box box
bool visible  # False while it is hidden or turned away.
float64 mouth  # How fast the mouth is opening.
geometry_msgs/Point position  # In metres in the camera's optical frame; NaN if unknown.
float64 facing  # The probability that it faces the camera.
bool still  # True until it has moved.
bool picture  # True once it has been still for `picture_after`.
