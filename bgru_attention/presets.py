"""The recipes that `--preset` names."""

from bgru_attention.training import Recipe
from bgru_attention.tuned.linker import TunedRecipe

PRESETS = {"paper": Recipe(), "tuned": TunedRecipe()}
