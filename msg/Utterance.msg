# A turn of speech, and who said it. It is published again whenever it is revised.

std_msgs/Header header  # Stamped with the end of the speech.
float64 start  # In seconds, on the stamp's clock.
string id  # The same when it is revised.
UserId speaker  # The likeliest source. It is `known` only when it is safe to answer them by name.
float64 certainty  # The probability that they said it.
string text  # Empty until a `said` event has brought it.
