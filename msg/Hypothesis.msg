# One enrolled person in an n-best list. Each LLR (log-likelihood ratio) compares this person
# with a stranger.

string person_id
float64 score  # What the list is ranked by.
float64 face  # The LLR from the face.
float64 voice  # The LLR from the voice.
