"""The player: it shows a film, frame by frame, in a notebook or in a page of its own."""
