# Every face that is present. A track has ended when it is no longer listed.

std_msgs/Header header
FaceTrack[] faces
