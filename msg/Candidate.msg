# One enrolled person in the final n-best list.

string person_id
string first_name
string last_name
float64 probability
