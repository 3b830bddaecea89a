"""What the doors call: sets up a run from its options, and runs the protocol."""
