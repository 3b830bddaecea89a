"""Word, PowerPoint and Excel files, and what they share. Each reader imports its own library."""
