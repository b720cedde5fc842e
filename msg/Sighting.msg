# A place that looks like the goal.
std_msgs/Header header  # when it was last in view, and the odometry frame
geometry_msgs/Point position
float64 probability
uint32 id            # the same for as long as the map holds the place
float64 variance_m2  # of its range
bool guessed         # only its direction is known
bool confirmed       # by a VLM
bool rejected
