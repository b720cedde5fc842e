"""Visual odometry for a video without poses, scaled by the camera's height above the ground."""
