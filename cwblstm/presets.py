"""The recipes that `--preset` names."""

from cwblstm.training import Recipe
from cwblstm.tuned.training import TunedRecipe

PRESETS = {"paper": Recipe(), "tuned": TunedRecipe()}
