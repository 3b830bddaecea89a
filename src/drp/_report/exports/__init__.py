"""A report as a PDF, a Word file, references or an evidence bundle."""
