# Every face that is present. A track has ended when it is no longer listed.

std_msgs/Header header
FaceTrack[] faces
float64 pan  # The radians by which the camera has turned to its right, going by the background.
float64 visitor_memory  # The seconds for which the track of a stranger who has left may come back.
