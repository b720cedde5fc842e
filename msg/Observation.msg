# What the policy and the sandbox are given for one decision.
Frame[] frames   # those of the last few decisions, the current one last
Frame[] between  # since the last decision, for a policy that keeps a history
FreeSpace free_space
Sighting[] sightings  # the most probable first
Mover[] movers
