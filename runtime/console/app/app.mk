# The console's web app, for the Makefile at the top. CONSOLE_APP=no leaves it out.

APP_SOURCE := runtime/console/app
APP_FOLDER ?= $(BUILD)/console-app
APP_TYPES := $(APP_SOURCE)/src/shared/openapi.d.ts
APP_BIN := $(APP_SOURCE)/node_modules/.bin
APP_FILES := $(filter-out $(APP_TYPES) %.test.ts,$(call sources,$(APP_SOURCE)/src $(APP_SOURCE)/tools,*.*))
APP_FILES += $(addprefix $(APP_SOURCE)/,index.html package-lock.json tools/build tsconfig.json vite.config.js)

# One that is already built needs no Node, which `sudo make install` may not find.
CONSOLE_APP ?= $(if $(wildcard $(APP_FOLDER)/index.html),yes,$(shell $(APP_SOURCE)/tools/has-node 2>/dev/null && echo yes))
APP := $(if $(filter yes,$(CONSOLE_APP)),$(APP_FOLDER)/index.html)

.PHONY: app-libraries app-types no-app test-console lint-app lint-app-types

all: $(or $(APP),no-app)

no-app:
	$(if $(CONSOLE_APP),,$(APP_SOURCE)/tools/has-node || true)

$(APP_FOLDER)/index.html: $(APP_FILES) $(APP_FOLDER).list
	$(APP_SOURCE)/tools/build $(APP_FOLDER)

$(APP_FOLDER).list: FORCE
	$(call remember,$(APP_FILES) $(DJLUA_APP_READABLE))

# After the app, whose own rule may be installing them.
app-libraries: $(APP)
	$(APP_SOURCE)/tools/install

app-types: $(BUILD)/djlua app-libraries
	$(BUILD)/djlua serve --openapi > $(BUILD)/openapi.json
	$(APP_BIN)/openapi-typescript $(BUILD)/openapi.json --default-non-nullable=false --output $(APP_TYPES) >/dev/null

test-console:
	.ci/install-packages $(PACKAGES) $(NPM_PACKAGE) $(if $(shell command -v chromium),,chromium)
	$(MAKE) $(AGAIN) all app-libraries
	[ -e $(APP_FOLDER)/index.html ] || { echo "The console's app was not built, so it cannot be tested." >&2; exit 1; }
	$(APP_SOURCE)/tools/test $(BUILD) $(TESTS)

APP_LINTED = $(APP_SOURCE)/%.ts $(APP_SOURCE)/%.vue $(APP_SOURCE)/%.js spec/console/%.mjs

lint-app: export PATH := $(abspath $(APP_BIN)):$(PATH)
lint-app: $(if $(filter $(APP_LINTED) %.css,$(or $(FILES),$(APP_FILES))),app-libraries)
	$(call check,eslint --config $(APP_SOURCE)/eslint.config.js --max-warnings 0 --no-warn-ignored,$(APP_LINTED))
	$(call check,prettier --config $(APP_SOURCE)/.prettierrc.json --log-level warn --check,$(APP_LINTED) $(APP_SOURCE)/%.css)

lint-app-types: $(if $(filter $(APP_SOURCE)/src/%,$(or $(FILES),$(APP_FILES))),app-types)
	$(if $^,echo "LINT vue-tsc"; $(APP_BIN)/vue-tsc --project $(APP_SOURCE))
