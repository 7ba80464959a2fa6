# A turn of speech, and who said it. It is published again whenever it is revised.

std_msgs/Header header  # Stamped with the end of the speech.
float64 start  # In seconds, on the stamp's clock.
string id  # Stays the same when the utterance is revised.
UserId speaker  # The most likely speaker. It is `known` only if it is safe to reply by name.
float64 certainty  # The probability that they said it.
string text  # Empty until a `said` event provides it.
