"""A trained tagger as one file."""

from dataclasses import asdict, replace
from pathlib import Path

from cwblstm.batches import Vocabularies
from cwblstm.model import Model
from cwblstm.settings import Architecture, Settings
from preprocessing import archives, assets, files
from preprocessing.errors import InputError
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary

FORMAT = 1
_KIND = "tagger"
_VOCABULARIES = ("words", "pos", "characters")


def _bundled_hash(vectors: str | None) -> str | None:
    return files.sha256(assets.FOLDER / f"{vectors}.npz") if vectors else None


def save(model: Model, path: Path) -> None:
    """Bundled vectors are named by their hash. A user's own are copied in."""
    settings = model.settings
    if settings.vectors and settings.vectors not in table.BUNDLED:
        model = model.with_words(table.load(settings.vectors).words)
        settings = replace(settings, vectors=None)
    header = {
        "settings": asdict(settings),
        "vectors_sha256": _bundled_hash(settings.vectors),
        "vocabularies": {name: getattr(model.known, name).symbols for name in _VOCABULARIES},
        "tags": model.known.tags,
    }
    archives.save(path, _KIND, FORMAT, header, model.parameters)


def load(path: Path) -> Model:
    header, parameters = archives.load(path, _KIND, FORMAT)
    try:
        architecture = Architecture(**header["settings"].pop("architecture"))
        settings = Settings(architecture, **header["settings"])
        words, pos, characters = (Vocabulary(header["vocabularies"][n]) for n in _VOCABULARIES)
        model = Model(settings, Vocabularies(words, pos, characters, header["tags"]), parameters)
        if settings.vectors not in (None, *table.BUNDLED) or not model.is_whole():
            raise ValueError("its parts do not fit together")
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: a damaged tagger file ({error})") from None
    if header.get("vectors_sha256") != _bundled_hash(settings.vectors):
        raise InputError(
            f"{path}: was trained with other `{settings.vectors}` vectors than the bundled ones"
        )
    return model
