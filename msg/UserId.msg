# The identity of one person, and what to say to them next.

string NOBODY=nobody
string UNSURE=unsure
string KNOWN=known
string UNKNOWN=unknown

std_msgs/Header header  # Has the stamp of the newest input or timer tick that was used.
string status  # `unknown` is a stranger.
string person_id  # Empty unless `known`, as are the names.
string first_name
string last_name
float64 probability  # The probability of the most likely enrolled person.
float64 unknown_probability  # The probability that this is a stranger.
Candidate[] hypotheses  # Up to ten, best first.
# The suggested next step: `none`, `greet`, `confirm` (the first hypothesis),
# `ask_first_name`, `ask_last_name`, `spell_first_name`, `spell_last_name` or `offer_enrollment`.
string next_action
float64 face_evidence  # The face's log-likelihood ratio for the first hypothesis.
float64 voice_evidence  # The same for the voice.
float64 name_evidence  # The same for the dialogue.
Presence presence  # Where they are, and whether they are speaking.
