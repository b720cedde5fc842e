"""What is given in the map or on the earth, placed in the odometry frame, in which the robot plans and drives."""
