"""One frame in; a local grid and detections out."""
