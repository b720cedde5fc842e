"""A strong VLM chooses where to go, by pointing."""

from preact_nav_core.reasoners.leader.leader import PointingLeader

__all__ = ["PointingLeader"]
