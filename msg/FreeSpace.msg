# The ground as perception measured it: a square grid of 0.1 m cells with the base on the middle one.
uint8 UNKNOWN=0
uint8 FREE=1
uint8 BLOCKED=2
uint8 DROP=3     # lower than the pavement
uint8 ASSUMED=4  # too near for the camera to see, and the first ground seen beyond it is free
uint8 NO_RETURN=5  # in view, but it gives no depth: something black, water, or a hole

std_msgs/Header header   # capture time, and the odometry frame
geometry_msgs/Pose pose  # of the base
uint8[] cells            # row by row; rows run forward, and columns to the right
