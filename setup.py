from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="biorepro",
    version="0.1.0",
    description="A reproduction archive of two biomedical NLP papers, on Theano-PyMC",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10,<3.12",  # Theano-PyMC neither installs nor imports on 3.12.
    packages=find_packages(exclude=["tests", "tests.*"]),
    package_data={
        "preprocessing.assets": ["*.json", "*.npz", "*.xz"],
        "experiments": ["*.json", "*.toml", "results/*.json", "results/*/*/*.json"],
        "experiments.corpora": ["sample/*"],
        "experiments.report": ["templates/*"],
    },
    install_requires=[
        "theano-pymc==1.1.2",
        "numpy<1.24",  # Theano-PyMC uses aliases that 1.24 removed.
        "setuptools<81",  # It also imports pkg_resources.
        "scipy-openblas32",
        "click>=8.2",
        "gensim",
        "jinja2",
        "joblib>=1.4",
        "matplotlib",
        "nltk",
        "platformdirs",
        "pooch",
        "python-crfsuite",
        "rich",
        "scikit-learn",
        "scipy",
        "tomli",
    ],
    extras_require={
        "bench": ["torch", "pytorch-crf"],
        "slurm": ["submitit"],
        "dev": ["pytest", "hypothesis", "playwright", "submitit", "ruff", "mypy", "import-linter"],
    },
    entry_points={"console_scripts": ["biorepro = experiments.cli:main"]},
)
