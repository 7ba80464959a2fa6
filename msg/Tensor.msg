# An array of numbers, in row-major order.

string dtype  # NumPy's code with byte order, such as `<f4`.
uint32[] shape
uint8[] data
