"""The bundled taggers, each beside a record of how it was made."""

from pathlib import Path

from preprocessing.assets import Models

MODELS = Models(Path(__file__).parent, ("disease", "chemical", "drug", "clinical", "biotope"))
