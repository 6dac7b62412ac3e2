# Each target sets up .venv when it is missing. `make help` lists them.

# A GPU needs PyTensor with JAX, and so a second environment. BACKEND=jax uses that on the CPU.
ifneq ($(filter gpu-check,$(MAKECMDGOALS)),)
DEVICE ?= gpu
BACKEND := jax
endif
ifeq ($(DEVICE),gpu)
BACKEND := jax
endif
VENV ?= $(if $(filter jax,$(BACKEND)),.venv-gpu,.venv)
ifdef BACKEND
export BIOREPRO_BACKEND := $(BACKEND)
endif
GPU_EXTRA := $(if $(filter 12,$(CUDA)),gpu-cuda12,gpu)
BIN := $(VENV)/bin
RUN := $(BIN)/biorepro
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

ifneq ($(wildcard ../shared/mirror),)
export BIOREPRO_MIRROR ?= $(abspath ../shared/mirror)
endif

TABLES := table1 table2 table3 settings ablation tuned cross-validation sensitivity replicate \
	table1-cv settings-cv $(addprefix ner-table,1 2 3 4 5 6 7 8)

# A variable that none of the named targets reads is a mistake, such as SEED for SEEDS.
named = $(filter $1,$(MAKECMDGOALS))
READ := VENV PYTHON BACKEND CUDA CXX BIOREPRO_CACHE BIOREPRO_MIRROR \
	$(if $(call named,$(TABLES) tables),SEEDS SET JOBS DEVICE SLURM I2B2 VECTORS) \
	$(if $(call named,reproduce),JOBS DEVICE SLURM) \
	$(if $(call named,demo),SEEDS JOBS DEVICE VECTORS) \
	$(if $(call named,verify),JOBS) \
	$(if $(call named,claims),I2B2) \
	$(if $(call named,claims report),FRESH) \
	$(if $(call named,install submission gpu-check),DEVICE) \
	$(if $(call named,analyser embeddings models),PUBMED)
GIVEN := $(foreach name,$(.VARIABLES),$(if $(filter command line,$(origin $(name))),$(name)))
$(foreach name,$(filter-out $(READ) -%,$(GIVEN)),$(error $(name) has no effect on `make $(MAKECMDGOALS)`; see `make help`))

# Paths reach the commands through the environment, so spaces and quotes in them are safe.
export SEEDS SET JOBS DEVICE BACKEND SLURM I2B2 VECTORS PUBMED PYTHON
WHERE = $(if $(DEVICE),--device "$$DEVICE")
OPTIONS = $(WHERE) $(if $(SEEDS),--seeds "$$SEEDS") $(if $(JOBS),--jobs "$$JOBS") \
	$(if $(SLURM),--slurm "$$SLURM") \
	$(if $(I2B2),--i2b2 "$$I2B2") $(if $(VECTORS),--vectors "$$VECTORS") \
	$(if $(SET),--set "$$SET")
OWN_RUNS = $(if $(filter-out 0,$(FRESH)),--fresh)
SAMPLE := experiments/corpora/sample

.PHONY: help install $(TABLES) tables reproduce verify claims report submission demo data analyser \
	embeddings models gpu-check bench test lint clean
.NOTPARALLEL:

help:
	@echo "verify            score the archived runs again, and check the generated tables"
	@echo "claims, report    the verdicts, in the terminal or as out/report.html; FRESH=1 for your runs"
	@echo "table1 .. table3  train paper 1's tables; settings trains its smaller claims"
	@echo "ner-table1 .. 8   train paper 2's tables"
	@echo "ablation, tables  train both papers' ablations, or everything"
	@echo "cross-validation  paper 1's Table 1 and smaller claims, as its verdicts use them"
	@echo "sensitivity       the primary claims under other readings of the papers"
	@echo "replicate         the primary claims on corpora that the papers never saw"
	@echo "reproduce         train every run that the archive has, and compare"
	@echo "tuned             train our best settings, beside the papers'"
	@echo "gpu-check         parity with Theano-PyMC, and speed, on a GPU"
	@echo "demo              both papers on a bundled sample; downloads no corpus"
	@echo "submission        BB-event test predictions, as the shared task's zip"
	@echo "data              download every corpus"
	@echo "analyser, models, embeddings PUBMED=path   rebuild the bundled assets"
	@echo "install, test, lint, bench, clean"
	@echo "Variables of the tables: SEEDS SET JOBS DEVICE SLURM I2B2 VECTORS"
	@echo "Variables of every target: BACKEND CUDA PYTHON CXX BIOREPRO_CACHE BIOREPRO_MIRROR"

install: $(VENV)/installed $(if $(filter jax,$(BACKEND)),$(VENV)/installed-jax) \
	$(if $(filter gpu,$(DEVICE)),$(VENV)/installed-$(GPU_EXTRA))

$(VENV)/installed: setup.py constraints.txt
	@test -x $(BIN)/pip || sh scripts/create-venv.sh $(VENV)
	@echo "Installing into $(VENV), once." >&2
	@$(PIP) --editable . >&2
	@touch $@

$(VENV)/installed-%: $(VENV)/installed
	@$(PIP) --editable ".[$*]" >&2
	@touch $@

$(TABLES): install $(if $(SLURM),$(VENV)/installed-slurm)
	@$(RUN) table $@ $(OPTIONS)

tables: install $(if $(SLURM),$(VENV)/installed-slurm)
	@$(RUN) table all $(OPTIONS)

reproduce: install $(if $(SLURM),$(VENV)/installed-slurm)
	@$(RUN) table all --all-seeds $(OPTIONS)

verify: install
	@$(RUN) verify $(if $(JOBS),--jobs "$$JOBS")

data: install
	@$(RUN) data

report: install
	@$(RUN) report $(OWN_RUNS)

claims: install
	@$(RUN) claims $(OWN_RUNS) $(if $(I2B2),--i2b2 "$$I2B2")

submission: install
	@$(RUN) submission $(WHERE)

demo: install
	@$(RUN) table table1 ner-table2 --demo $(if $(SEEDS),,--seeds 2) $(OPTIONS)
	@echo; echo "The bundled models, on raw text:"
	@$(RUN) tag $(SAMPLE)/raw.txt --model disease --to text $(WHERE)
	@$(RUN) relate $(SAMPLE)/raw.txt --to text $(WHERE)

analyser: install
	@$(RUN) build analyser
	@$(if $(PUBMED),$(RUN) build sentences "$$PUBMED")

embeddings: install
	@$(if $(PUBMED),,$(error give PubMed text: make embeddings PUBMED=file-or-folder))
	@$(RUN) build word2vec "$$PUBMED"
	@$(RUN) build glove "$$PUBMED"
	@$(RUN) build subwords "$$PUBMED"

models: install
	@$(RUN) build models $(if $(PUBMED),--pubmed "$$PUBMED")

# PyPI's PyTorch brings CUDA 13, whose files would replace CUDA 12's.
gpu-check: install $(if $(filter 12,$(CUDA)),,$(VENV)/installed-bench)
	@$(RUN) gpu-check $(if $(filter cpu,$(DEVICE)),--rehearse)

# spaCy needs a later NumPy than Theano-PyMC allows, and so an environment of its own.
.venv-spacy/installed:
	@test -x $(@D)/bin/pip || sh scripts/create-venv.sh $(@D)
	@$(@D)/bin/python -m pip install --quiet "spacy~=3.8.0" >&2
	@touch $@

bench: install $(VENV)/installed-bench .venv-spacy/installed
	@BIOREPRO_SPACY_PYTHON=.venv-spacy/bin/python $(RUN) bench

test: install $(VENV)/installed-dev $(if $(filter jax,$(BACKEND)),$(VENV)/installed-bench)
	$(BIN)/pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

clean:
	rm -rf .venv .venv-gpu .venv-spacy build dist *.egg-info .*_cache .hypothesis
