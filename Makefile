PREFIX ?= /usr/local
EVENTS ?= 1000000
FUZZTIME ?= 3m
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
HOST := $(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)
TARGET = $(HOST)
DIST = trace-convert-$(or $(VERSION),unknown)-$(TARGET)

.PHONY: build install dist example test test-platform race fuzz lint bench pgo proto golden

build:
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/trace-convert

# manual writes the man page and the completions under the prefix $(1), by running the program $(2).
define manual
	cd '$(1)' && mkdir -p share/man/man1 share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d
	'$(2)' print-manual man > '$(1)/share/man/man1/trace-convert.1'
	'$(2)' print-manual bash > '$(1)/share/bash-completion/completions/trace-convert'
	'$(2)' print-manual zsh > '$(1)/share/zsh/site-functions/_trace-convert'
	'$(2)' print-manual fish > '$(1)/share/fish/vendor_completions.d/trace-convert.fish'
endef

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/trace-convert '$(DESTDIR)$(PREFIX)/bin/'
	$(call manual,$(DESTDIR)$(PREFIX),bin/trace-convert)

TARGET_OS = $(word 1,$(subst -, ,$(TARGET)))
TARGET_ARCH = $(word 2,$(subst -, ,$(TARGET)))
CROSS_CC_linux-amd64 = x86_64-linux-gnu-gcc
CROSS_CC_linux-arm64 = aarch64-linux-gnu-gcc
CROSS_CC_windows-amd64 = x86_64-w64-mingw32-gcc
ifeq ($(TARGET),$(HOST))
TARGET_CC = $(shell go env CC)
NATIVE = dist/$(DIST)/bin/trace-convert
else
TARGET_CC = $(CROSS_CC_$(TARGET))
NATIVE = bin/trace-convert
dist: build
endif
TARGET_ENV = CGO_ENABLED=1 GOOS=$(TARGET_OS) GOARCH=$(TARGET_ARCH) CC='$(TARGET_CC)'
DIST_TAGS = -tags netgo,osusergo,sqlite_omit_load_extension
# The binary is static, because clusters have old C libraries. macOS allows no such binary.
STATIC = $(if $(filter darwin,$(TARGET_OS)),,-linkmode external -extldflags -static)

# TARGET is linux-amd64, linux-arm64, windows-amd64 or darwin-arm64.
dist:
	@[ -n '$(TARGET_CC)' ] || { echo 'no C compiler is known for $(TARGET): build on such a machine, or name one with TARGET_CC' >&2; exit 1; }
	rm -rf dist/trace-convert-*-$(TARGET) dist/trace-convert-*-$(TARGET).*
	$(TARGET_ENV) go build -trimpath $(DIST_TAGS) -o dist/$(DIST)/bin/ \
		-ldflags '-s -w -X main.version=$(VERSION) $(STATIC)' ./cmd/trace-convert
	$(TARGET_ENV) bash .ci/notices $(DIST_TAGS) > dist/$(DIST)/NOTICES.txt
	$(call manual,dist/$(DIST),$(NATIVE))
	cp -R README.md docs examples dist/$(DIST)/
ifeq ($(TARGET_OS),windows)
	cd dist && zip -qr $(DIST).zip $(DIST)
else
	tar -C dist --owner=0 --group=0 -czf dist/$(DIST).tar.gz $(DIST)
endif

example: build
	bin/trace-convert examples/synthetic.nvvp -o synthetic.pftrace

# The tests in golden/ run the built command, which go test's cache cannot see.
test:
	go test -count=1 -timeout 60m ./...

# This tests the build for linux-arm64 under QEMU, or that for windows-amd64 under Wine.
# TESTS is a pattern of the tests in golden/ to run, in place of the golden files and the scripts.
WINE_OVERLAY = $(if $(filter windows,$(TARGET_OS)),-overlay .ci/wine/overlay.json)
test-platform: build
	$(TARGET_ENV) go build -trimpath $(DIST_TAGS) $(WINE_OVERLAY) -o bin/$(TARGET)/ \
		-ldflags '-w -checklinkname=0 -X main.version=$(VERSION) $(STATIC)' ./cmd/trace-convert
	bash .ci/test-platform $(TARGET) bin/$(TARGET)/trace-convert* '$(TESTS)'

# The corpus adds much time to this pass, and no more code that runs in parallel.
race:
	TRACE_CONVERT_SHARED=/nonexistent TRACE_CONVERT_REQUIRE_ALL= go test -race -pgo=off -count=1 -timeout 60m ./...

fuzz:
	set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $$package; \
		done; \
	done

lint:
	go vet ./...
	golangci-lint run

# This also builds and times the last release. BENCHFLAGS=-h lists the flags.
bench: build
	go run ./golden/bench -events $(EVENTS) $(BENCHFLAGS)

# This renews the profile that guides the compiler. An old one costs some speed, and nothing else.
pgo: build
	go run ./golden/bench -release none -only '^(nvprof|Nsight Systems|rocpd|rocprofv3 .*|PyTorch(, 8 ranks)?|Perfetto|ATT)$$' \
		-profile cmd/trace-convert/default.pgo

proto:
	go generate ./proto

golden:
	go test -count=1 ./golden -run 'TestGolden|TestScripts' -update
