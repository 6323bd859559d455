"""How well a recipe or a model does on labelled images."""

from multicue.evaluation.outcome import Evaluation
from multicue.evaluation.plan import evaluate

__all__ = ["Evaluation", "evaluate"]
