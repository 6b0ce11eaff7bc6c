"""Reading a claim: from what a student types to a tree, and the index values that it speaks of."""
