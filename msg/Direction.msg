# Where a stretch of sound came from. Azimuth turns from the camera's axis towards its right.

float64 start  # In seconds, as is `end`.
float64 end
float64[] evidence  # The log-likelihood of each azimuth, at even steps round the circle from 0.
float64 elevation  # In radians, upwards, at the likeliest azimuth.
geometry_msgs/Point origin  # The microphones' centre, in metres in the camera's optical frame.
