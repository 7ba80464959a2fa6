# An enrolled person.

string person_id  # Opaque; it never contains the name.
string first_name
string last_name
bool typed  # False if the name came from speech recognition.
bool has_face
bool has_voice
