"""The commands that build on runs and their reports: map, audit, eval and evolve."""
