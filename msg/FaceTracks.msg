# Every face that is present. A track ends by being left out.

std_msgs/Header header
FaceTrack[] faces
