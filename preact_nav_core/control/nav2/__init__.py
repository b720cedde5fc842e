"""Driving through Nav2's controller server. The facts about it are from navigation2 1.3.14 (Jazzy) and 1.5.4."""
