"""Settings of the live views."""

from preact_nav_core.settings.section import Section


class ViewerSettings(Section):
    accept_goals: bool = False
    """Let a viewer of `--live` send goals. There is no login: any program or web page on the computer can then."""
