# Sent ten times a second by the harness and the policy. The follower stops when either goes quiet during a goal.
bool ready
string reason   # why it is not ready
string episode  # from the harness: the goal being pursued, or empty
string[] goal_kinds     # what the policy takes: text, position, image
float64 frame_period_s  # spacing of the policy's frame history; 0 if it keeps none
bool ignores_images     # the policy reads only poses and what was measured, so it is sent one small blank frame
