# An aligned face or a few seconds of speech, with its template.

string modality  # `face` or `voice`.
Tensor data  # 112x112 BGR pixels, or mono audio at 16 kHz.
string encoder  # The key of the model that made the vector.
Tensor vector  # Of unit length.
