# A person, an animal or anything else that moves.
std_msgs/Header header  # when it is at that position, and the odometry frame
geometry_msgs/Point position
geometry_msgs/Vector3 velocity  # m/s
float64 radius_m
float64 unseen_s  # since it was last in view
