"""Files and sensor messages in, plain pixels and samples out."""
