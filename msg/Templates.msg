# One encoder's vectors.

Tensor owners  # For each vector, an index into the gallery's people.
Tensor vectors  # A row for each sample.
