"""The research protocol. pipeline.py is the whole of it; each layer has a module."""
