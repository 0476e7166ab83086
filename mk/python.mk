# Other people's Python libraries, which Go tests drive through the scripts in tests/python.
PYTHON_PINS := tests/python/requirements.txt
VENV := .cache/venv
PYTHON_READY := $(VENV)/pins-$(firstword $(shell cksum $(PYTHON_PINS)))

$(PYTHON_READY):
	@echo "Installing the Python peers in $(VENV)"
	@python3 -m venv $$(mkdir -p $(VENV) && cd $(VENV) && pwd -P)
	@$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -r $(PYTHON_PINS)
	@touch $@

LINTS += lint-python
.PHONY: python lint-python

python test-go: $(PYTHON_READY)

lint-python: $(PYTHON_READY)
	@$(VENV)/bin/ruff check --quiet --no-cache --extend-select ANN,B,I,UP tests/python
	@$(VENV)/bin/ruff format --quiet --no-cache --diff tests/python
	@$(VENV)/bin/python -m mypy --no-error-summary --cache-dir $(BUILD)/mypy --strict \
		--ignore-missing-imports --allow-untyped-calls tests/python
