# A change in who is present.

string ARRIVED=arrived
string IDENTIFIED=identified
string LEFT=left

std_msgs/Header header
string kind
UserId person
