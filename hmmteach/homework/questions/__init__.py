"""The kinds of question. Each is a class, whose fields are its keys in a problem set."""
