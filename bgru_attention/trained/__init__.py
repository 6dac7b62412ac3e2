"""The bundled linker, beside a record of how it was made."""

from pathlib import Path

from preprocessing.assets import Models

MODELS = Models(Path(__file__).parent, ("lives-in",))
