# Something that the dialogue manager heard or settled. Without a `track` it applies to whoever was
# speaking at its stamp, or else to the user then. A zero stamp means now.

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
float32 confidence  # The recogniser's; 0 if it gave none.
string person_id  # Optional: whom a confirmation or rejection is about.
string track  # Optional: whom it is from. For `focus`, the user from now on; empty lets go.
string text  # For `said`: a whole sentence from a speech recogniser.
