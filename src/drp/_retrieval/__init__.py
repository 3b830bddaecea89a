"""From a query to ranked passages, the same way for every source and language."""
