"""Reads English without a model. Words that it cannot account for are refused."""

from preact_nav_core.language.grammar.clauses import read_english

__all__ = ["read_english"]
