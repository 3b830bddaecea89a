"""Golden questions, the figures of a run on them, and the record of past evaluations."""
