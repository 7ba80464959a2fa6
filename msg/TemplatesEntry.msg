# The templates of the encoder that `key` names.

string key
Templates value
