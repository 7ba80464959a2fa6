# A named measure of a sample's quality.

string key
float64 value
