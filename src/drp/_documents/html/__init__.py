"""Web pages, and notes saved as HTML. This file imports nothing: only `reader` needs trafilatura."""
