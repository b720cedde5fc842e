"""Routes over the costmap, where they should lead, and the goal checker."""
