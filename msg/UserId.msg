# The belief about one person.

string NOBODY=nobody
string UNSURE=unsure
string KNOWN=known
string UNKNOWN=unknown

std_msgs/Header header  # Stamped as the newest input or tick that went into it.
string status  # `unknown` is a stranger.
string person_id  # Empty unless `known`, as are the names.
string first_name
string last_name
float64 probability  # Of the likeliest enrolled person.
float64 unknown_probability  # That this is none of the enrolled.
Candidate[] hypotheses  # Up to ten, best first.
# What would settle the most doubt: `none`, `greet`, `confirm` (the first hypothesis),
# `ask_first_name`, `ask_last_name`, `spell_first_name`, `spell_last_name` or `offer_enrollment`.
string next_action
float64 face_evidence  # What the face gave the first hypothesis, as a log likelihood ratio.
float64 voice_evidence  # The same for the voice.
float64 name_evidence  # The same for the dialogue.
Presence presence  # Where they are, and whether they are speaking.
