# A change in who is present, or in who is enrolled.

string ARRIVED=arrived
string IDENTIFIED=identified
string LEFT=left
string FORGOTTEN=forgotten
string MERGED=merged

std_msgs/Header header
string kind
UserId person  # For `merged`, the record that remains.
string former_id  # For `forgotten` and `merged`: the `person_id` that no longer exists.
