# The likeliest source of a turn of speech, before any name is attached.

std_msgs/Header header  # Stamped with the end of the speech.
float64 start  # In seconds, on the stamp's clock.
string id  # The same when it is revised.
string track  # The source's; empty for a sound off camera that is too short to follow.
float64 certainty  # The probability that it is the source.
