TORCH_VERSION := 2.11.0
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ganzoo
VENV := $(CACHE)/torch-$(TORCH_VERSION)
PYTHON := $(VENV)/bin/python
GANZOO := target/release/ganzoo

.PHONY: build setup demo test lint bench

build: setup
	cargo build --release --locked

# PyPI's torch wheel is the libtorch. It is shared by every checkout.
setup: .cargo/config.toml

$(VENV)/installed: requirements.txt
	python3 -m venv "$(VENV)"
	"$(PYTHON)" -m pip install --no-compile -r requirements.txt
	touch "$@"

.cargo/config.toml: $(VENV)/installed
	mkdir -p .cargo
	printf '[env]\nLIBTORCH = "%s"\nGANZOO_PYTHON = "%s"\n' \
	    "$$("$(PYTHON)" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/torch" "$(PYTHON)" > $@

demo: build
	$(GANZOO) compare specs/demo.yaml --out runs/demo --redo-changed

test: setup $(VENV)/test-tools
	cargo test --release --locked

bench: build $(VENV)/test-tools
	"$(PYTHON)" bench/run.py
	"$(PYTHON)" bench/paths.py

lint: setup $(VENV)/test-tools
	cargo fmt --all --check
	cargo clippy --release --locked --all-targets -- -D warnings
	"$(PYTHON)" -m ruff check .
	"$(PYTHON)" -m ruff format --check .
	"$(PYTHON)" -m mypy

$(VENV)/test-tools: tests/requirements.txt $(VENV)/installed
	"$(PYTHON)" -m pip install --no-compile -r tests/requirements.txt
	touch "$@"
