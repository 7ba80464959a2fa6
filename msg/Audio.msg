# A chunk of microphone audio, stamped at its first sample.

std_msgs/Header header
uint32 sample_rate  # In hertz.
uint8 channels
int16[] samples  # Interleaved.
