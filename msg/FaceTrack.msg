# A face that is in view, or was a moment ago.

string track
Box box
bool visible  # False while it is hidden or turned away.
float64 mouth  # How fast the mouth is opening.
