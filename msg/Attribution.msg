# The track that most likely spoke an utterance, before any name is attached.

std_msgs/Header header  # Stamped with the end of the speech.
float64 start  # In seconds, on the stamp's clock.
string id  # Stays the same when the utterance is revised.
string track  # Empty if the speaker is out of view and said too little to be tracked.
float64 certainty  # The probability that this track was the speaker.
