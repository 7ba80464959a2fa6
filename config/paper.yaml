# The two papers' own system, for comparison. Do not put this on a robot: with few people
# enrolled it gives strangers a name. See docs/results.md.
/**:
  ros__parameters:
    face_backend: paper
    voice_backend: paper
    method: paper
    window: 200
    embed_interval: 0.0
    concatenated_seconds: 120.0
    model: bayes-bl
    known_threshold: 0.0
    unknown_threshold: 0.0
