# The best recent samples of one track.

std_msgs/Header header
string track
Sample[] samples  # Best first.
string advice  # Empty, or one of the keys that `Enroll` gives as feedback.
