"""Recipes, training, the model and its file, and labelling with it."""

from multicue.labeler.labeler import Labeler, load

__all__ = ["Labeler", "load"]
