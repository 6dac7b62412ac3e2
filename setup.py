from pathlib import Path

from setuptools import find_packages, setup

# Theano-PyMC neither installs nor imports on Python 3.12.
THEANO, PYTENSOR = "python_version < '3.12'", "python_version >= '3.12'"

setup(
    name="biorepro",
    version="0.3.0",
    description="A reproduction archive of two biomedical NLP papers, on Theano-PyMC",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10",
    packages=find_packages(exclude=["tests", "tests.*"]),
    package_data={
        "biorepro": ["py.typed"],
        "preprocessing.assets": ["*.json", "*.npz", "*.xz"],
        "bgru_attention.trained": ["*.json", "*.npz"],
        "cwblstm.trained": ["*.json", "*.npz"],
        "experiments": ["results/*.json", "results/*/*.xz", "papers/*/*.toml"],
        "experiments.benchmarks.gpu": ["parity.npz"],
        "experiments.corpora": ["sources.json", "sample/*", "sentences/*"],
        "experiments.report": ["templates/*"],
    },
    install_requires=[
        f"theano-pymc==1.1.2; {THEANO}",
        f"numpy<1.24; {THEANO}",  # Theano-PyMC uses aliases that 1.24 removed.
        f"setuptools<81; {THEANO}",  # It also imports pkg_resources.
        f"pytensor~=3.4.1; {PYTENSOR}",
        "bioc>=2.1",
        "click>=8.2",
        "filelock",
        "gensim; python_version < '3.14'",  # It does not build on later ones.
        "jinja2",
        "joblib>=1.5",
        "lxml>=5",
        "matplotlib",
        "msgspec",
        "nltk",
        "platformdirs",
        "python-crfsuite",
        "requests",
        "rich",
        "scikit-learn",
        "scipy",
        "scipy-openblas32",
        "tomli",
    ],
    extras_require={
        "bench": ["torch", "pytorch-crf"],
        "jax": [f"jax>=0.11; {PYTENSOR}"],
        "gpu": [f"jax[cuda13]>=0.11; {PYTENSOR}"],
        "gpu-cuda12": [f"jax[cuda12]>=0.11; {PYTENSOR}"],
        "slurm": ["submitit"],
        "dev": ["pytest", "hypothesis", "playwright", "submitit", "ruff", "mypy", "import-linter"],
    },
    entry_points={"console_scripts": ["biorepro = biorepro.cli:main"]},
)
