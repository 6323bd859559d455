"""A local page on which a person corrects results, or teaches classes to a folder, and trains again.

Nothing is imported here: the processes that decode the first screen's images would wait for it.
"""
