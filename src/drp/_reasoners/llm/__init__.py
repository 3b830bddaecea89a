"""The tasks that are put to a language model. Where one fails, it returns nothing and the client has the reason."""
