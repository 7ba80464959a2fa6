# The best recent samples of one track.

std_msgs/Header header
string track
Sample[] samples  # Best first.
string advice  # Empty, `come_closer`, `face_the_camera` or `more_light`.
