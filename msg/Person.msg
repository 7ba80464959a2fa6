# An enrolled person.

string person_id  # Opaque; it never contains the name.
string first_name
string last_name
bool typed  # False for a name that was learned by ear.
bool has_face
bool has_voice
