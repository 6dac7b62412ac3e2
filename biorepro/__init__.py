"""Find biomedical entities, and where bacteria live; read, write, train and score.

>>> import biorepro
>>> document = biorepro.tag("Her son has cystic fibrosis.", model="disease")
>>> [document.mention(entity) for entity in document.entities]
['cystic fibrosis']

Whatever a function skips is counted on standard error. Bad input raises `InputError`.
"""

from biorepro.api import read, relate, score, tag, train, write
from preprocessing.document import Document, Entity, Relation
from preprocessing.errors import InputError
from theano_backend.errors import SetupError

__all__ = [
    "Document",
    "Entity",
    "InputError",
    "Relation",
    "SetupError",
    "read",
    "relate",
    "score",
    "tag",
    "train",
    "write",
]
