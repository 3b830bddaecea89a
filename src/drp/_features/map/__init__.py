"""`drp map`: many narrow runs of the protocol, gathered into one map of a topic."""

from drp._features.map.loop import map_terrain

__all__ = ["map_terrain"]
