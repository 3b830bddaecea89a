"""The steps of research that need judgement, done by rule (`extractive`) or by a language model (`llm`)."""
