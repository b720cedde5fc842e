"""The paper's reasoner: a vision-language model alone."""

from preact_nav_core.reasoners.paper.reasoner import PaperReasoner

__all__ = ["PaperReasoner"]
