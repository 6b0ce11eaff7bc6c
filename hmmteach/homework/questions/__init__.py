"""The kinds of question. Each is a class, whose fields are its keys in a problem set.

Start with `question.py`, which has the methods that every kind shares, and `case.py`, which has
the numbers that those methods are given. `numeric.py` adds what is shared by the kinds whose answer
is a grid of numbers. Most of the other files hold the kinds for one topic of the course.
"""
