"""Finding, following, checking and recognising the face in a stream of frames."""
