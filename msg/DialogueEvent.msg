# A name, confirmation or other event from the dialogue manager. Without a `track`, it applies to
# whoever was speaking at its stamp, or else to the user at that time. A zero stamp means now.

string SPOKEN=spoken
string SPELLED=spelled
string CONFIRMED=confirmed
string REJECTED=rejected
string UNKNOWN_WORD=unknown_word
string END=end
string SAID=said
string FOCUS=focus

std_msgs/Header header
string kind  # `unknown_word` is a name outside the recogniser's vocabulary; `end` closes the encounter.
string first_name  # Either name may be empty.
string last_name
float32 confidence  # The speech recogniser's confidence, or 0 if it gave none.
string person_id  # Optional: the enrolled person who is confirmed or rejected.
string track  # Optional: the speaker. For `focus`, the new user, or empty to release the focus.
string text  # For `said`: a whole sentence from a speech recogniser.
