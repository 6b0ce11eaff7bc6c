"""How typing is kept, in answer boxes, proofs and the model editor alike.

1. The page writes each keystroke to a journal in the browser's own storage, at once (journal.js).
2. It offers the journal to Python, which writes it to a file and gives a receipt (`boxes`).
3. Only then does the page strike it from the journal, and say "saved" (keeping.js).

So a busy or dead kernel loses nothing: the next view of that file offers the journal again.
"""
