# One enrolled person in an n-best list. Evidence is the natural log of a likelihood ratio
# against a stranger.

string person_id
float64 score  # What the list is ranked by.
float64 face  # The face's evidence for this person.
float64 voice  # The voice's evidence for this person.
