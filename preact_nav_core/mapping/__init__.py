"""What the robot remembers of its surroundings: the costmap, and the places that it has seen."""

from preact_nav_core.mapping.map import Map

__all__ = ["Map"]
