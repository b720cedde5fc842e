# `make demo` and `make test` each do all the set-up. A sourced ROS 2 is used if there is one, else pinned wheels.
EXTRAS ?= all,dev
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
PIP := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check
ROS := $(or $(ROS_DISTRO),wheels)
COMMA := ,
WITH_MODELS := $(filter all models cosmos3,$(subst $(COMMA), ,$(EXTRAS)))
INSTALLED := .venv/.installed-$(subst $(COMMA),-,$(EXTRAS))

.PHONY: setup demo test pytest lint benchmark venv-check

setup: venv-check .venv/.tf2_msgs .venv/.interfaces $(if $(WITH_MODELS),.venv/.models)

demo: setup
	"$(BIN)/preact-nav" up sim

test: setup .venv/.vlm
	@scripts/system-packages browser || echo "The report's browser test will be skipped."
	@$(MAKE) --no-print-directory --jobs 2 --keep-going lint pytest

# Many tests wait for a robot in real time, so there are more workers than a small computer has cores.
pytest: setup .venv/.vlm
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= "$(BIN)/pytest" -q -m "not slow" --numprocesses 4 --dist loadfile

# Run it on an idle machine.
benchmark: setup
	"$(BIN)/python" benchmarks/against_release.py
	"$(BIN)/python" benchmarks/time_to_act.py
	"$(BIN)/python" benchmarks/many_goals.py
	"$(BIN)/python" benchmarks/large_images.py
	"$(BIN)/python" benchmarks/mean_speed.py
	"$(BIN)/python" benchmarks/previews.py
	"$(BIN)/python" benchmarks/ros_episode.py

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

# The wheels and a sourced ROS 2 cannot share a process.
venv-check:
	@test ! -f .venv/.ros || test "$$(cat .venv/.ros)" = $(ROS) || { \
	  echo ".venv was made for ROS '$$(cat .venv/.ros)', but this shell has '$(ROS)'. Source the same ROS 2 as then, or remove .venv." >&2; exit 1; }
	@test ! -f .venv/.ros || "$(BIN)/python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' || { \
	  echo ".venv was made with a Python that is gone or older than 3.12. Remove .venv, and run make again." >&2; exit 1; }

.venv/.ros: | venv-check
	@python="$$(scripts/find-python)" \
	  && PYTHON="$$python" scripts/system-packages build \
	  && echo "Making .venv with $$python" \
	  && "$$python" -m venv $(if $(ROS_DISTRO),--system-site-packages) .venv
	@touch .venv/COLCON_IGNORE
	@echo $(ROS) > $@

$(INSTALLED): .venv/.ros pyproject.toml requirements-ros.txt
ifneq ($(WITH_MODELS),)
	@scripts/system-packages graphics
endif
	$(PIP) --editable ".$(if $(EXTRAS),[$(EXTRAS)])" $(if $(ROS_DISTRO),,--requirement requirements-ros.txt)
	@touch $@

# $(call install_package,SOURCE,BUILD). Installing into the venv itself leaves nothing to source afterwards.
install_package = { cmake -S $(1) -B .venv/$(2) -DBUILD_TESTING=OFF -DINSTALL_PYTHON_PACKAGES=OFF \
    -DCMAKE_PREFIX_PATH="$(VENV)" -DCMAKE_INSTALL_PREFIX="$(VENV)" -DCMAKE_INSTALL_RPATH="$(VENV)/lib" \
    -DPython3_EXECUTABLE="$(BIN)/python" -DPYTHON_EXECUTABLE="$(BIN)/python" \
    -DPYTHON_INSTALL_DIR="$$("$(BIN)/python" -c 'import sys; print("lib/python%d.%d/site-packages" % sys.version_info[:2])')" \
  && cmake --build .venv/$(2) --parallel $$(nproc) --target install; } > .venv/$(2).log 2>&1 || { tail -40 .venv/$(2).log; exit 1; }
.venv/.interfaces .venv/.tf2_msgs: export AMENT_PREFIX_PATH := $(if $(ROS_DISTRO),$(AMENT_PREFIX_PATH),$(VENV))

.venv/.interfaces: $(INSTALLED) CMakeLists.txt package.xml $(wildcard msg/* srv/* action/* launch/*.py config/* gazebo/* scripts/*.in)
	@echo "Building the ROS interfaces"
	@$(call install_package,.,build)
	@touch $@

# Only where there is none. A real one that is sourced later comes first on Python's path.
.venv/.tf2_msgs: $(INSTALLED)
	@"$(BIN)/python" -c 'from tf2_msgs.msg import TFMessage; TFMessage.__class__.__import_type_support__()' 2>/dev/null || { \
	  echo "Building tf2_msgs/TFMessage, which this ROS 2 lacks"; $(call install_package,cmake/tf2_msgs,build-tf2_msgs); }
	@touch $@

.venv/.models: $(INSTALLED) config/cpu.yaml
	"$(BIN)/python" scripts/fetch_models.py
	@touch $@

.venv/.vlm: .venv/.models
	"$(BIN)/python" scripts/fetch_models.py --vlm
	@touch $@
