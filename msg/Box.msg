# A rectangle, in fractions of the image's width and height.

float64 x  # Left edge.
float64 y  # Top edge.
float64 width
float64 height
