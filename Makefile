PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
SPARK := .venv/spark-installed
SERVICES := .venv/services-installed
# Two processes fill two cores, and threads that wait by spinning would take time from them.
# In their own order, the journeys share a server.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder \
	-p no:schemathesis
# Without cached bytecode, each process that a test starts would compile the whole program.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-long test-services test-pythons lint lock bench

run: $(INSTALLED)
	@exec $(BIN)/samewise serve --demo $(if $(PORT),--port $(PORT))

test: $(INSTALLED)
	$(PYTEST) -m "not slow and not long"

test-slow: $(INSTALLED) $(SPARK)
	$(PYTEST) -m "slow and not long"

# The stateful tests, LENGTH times as long as in `make test-slow`, and from another SEED. Then
# the seeds and variants that CI has no time for.
test-long: $(INSTALLED) $(SPARK) $(SERVICES)
	STATEFUL_LENGTH=$(or $(LENGTH),40) STATEFUL_SEED=$(or $(SEED),1) \
		$(PYTEST) tests/stateful
	$(PYTEST) -m long

# The part of `make test-long` that meets real MariaDB, S3, mail and sign-on servers.
test-services: $(INSTALLED) $(SERVICES)
	$(PYTEST) tests/services

# The oldest and the newest that pyproject.toml names, each in an environment of its own. The tests
# reach every compiled dependency: readers, both models, Postgres, a worker and the web server.
PYTHONS ?= python3.11 python3.14
ON_EACH_PYTHON := tests/engine/reading tests/test_other_systems.py tests/test_python_api.py \
	tests/app/test_sources.py tests/app/test_labelling.py tests/journeys/test_serve.py

test-pythons: $(INSTALLED)
	set -e; for python in $(PYTHONS); do \
		$(BIN)/uv venv --quiet --clear --python $$python .venv/other; \
		$(BIN)/uv pip install --quiet --python .venv/other --requirement requirements.lock --editable .; \
		OPENBLAS_NUM_THREADS=1 .venv/other/bin/pytest -p no:schemathesis -m "not slow and not long" \
			$(ON_EACH_PYTHON); \
	done

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: bench-speed

bench-spark: $(SPARK)

# Any script in benchmarks/, as in `make bench-accuracy ARGS="--seeds 0"`.
bench-%: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/$*.py $(ARGS)

lock: $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock $(wildcard mastering/engine/kernels/*.p[xy][dx])
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Samewise needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Installing into .venv, which takes a minute or two the first time."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --requirement requirements.lock
	@$(BIN)/pip install --quiet --no-deps --editable .
	@$(BIN)/python -m compileall -q samewise mastering labeling
	@touch $@

# Half a gigabyte, which only the slow tests and the Spark benchmark need.
$(SPARK): $(INSTALLED)
	@$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[spark]'
	@touch $@

# The drivers, and the servers that tests/services starts on loopback. It needs Debian and micromamba.
$(SERVICES): $(INSTALLED)
	@$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[mssql,mysql,s3]'
	@micromamba create --quiet --yes --prefix ./.venv/services --channel conda-forge mailpit minio-server
	@$$([ "$$(id -u)" = 0 ] || echo sudo) sh -c 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends mariadb-server-core mariadb-client-core glewlwyd'
	@touch $@
