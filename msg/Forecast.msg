# Where one mover will be.
geometry_msgs/Point[] path  # in the odometry frame, every 0.25 s from the current frame to 7 s after it
float64 radius_m
