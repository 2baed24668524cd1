PREFIX ?= $(HOME)/.local
MODEL_URL ?= http://127.0.0.1:11434/v1
MODEL ?=

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
PROGRAMS := pushloop pushloop-board pushloop-driver pushloop-builder pushloop-critic pushloop-reporter

.PHONY: demo test test-real-model install build

# The tests start the programs, and one build of both keeps cargo from making everything twice.
build:
	@cargo build --workspace --all-targets --locked

# Asked once, and only when the demo is made.
LIVE = $(eval LIVE := $(shell curl -fsm 2 -o /dev/null '$(MODEL_URL)/models' 2>/dev/null && echo yes))$(LIVE)
RECORDED = No model server answers at $(MODEL_URL), so this demo plays recorded, model-written replies. All else is real.

demo:
	@echo '$(if $(LIVE),Using the model server at $(MODEL_URL).,$(RECORDED))'
	@ops/install-tools.sh run
	@cargo build --workspace --locked
	@'$(TARGET_DIR)/debug/pushloop-demo' '$(TARGET_DIR)/demo' $(if $(LIVE),'$(MODEL_URL)' $(MODEL))

test:
	@ops/install-tools.sh test
	@$(MAKE) --no-print-directory build
	cargo test --workspace --locked --no-fail-fast

test-real-model: build
	@ops/install-tools.sh test
	MODEL_URL='$(MODEL_URL)' MODEL='$(MODEL)' cargo test --workspace --locked --test black_box real_model -- --ignored --nocapture --test-threads=1

install:
	@ops/install-tools.sh run
	cargo build --release --locked $(addprefix -p ,$(PROGRAMS))
	install -d '$(PREFIX)/bin'
	install $(foreach program,$(PROGRAMS),'$(TARGET_DIR)/release/$(program)') '$(PREFIX)/bin'
	@echo 'Installed in $(PREFIX)/bin, which must be on your PATH.'
