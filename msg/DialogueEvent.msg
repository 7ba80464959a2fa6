# Something that the dialogue manager heard or settled. It applies to the user at its stamp;
# a zero stamp means now.

string SPOKEN=spoken
string SPELLED=spelled
string CONFIRMED=confirmed
string REJECTED=rejected
string UNKNOWN_WORD=unknown_word
string END=end

std_msgs/Header header
string kind  # `unknown_word` is a name outside the recogniser's vocabulary; `end` closes the encounter.
string first_name  # Either name may be empty.
string last_name
float32 confidence  # The recogniser's; 0 if it gave none.
string person_id  # Optional: whom a confirmation or rejection is about.
