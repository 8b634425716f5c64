PREFIX ?= /usr/local
EVENTS ?= 1000000
FUZZTIME ?= 3m
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
DIST = trace-convert-$(or $(VERSION),unknown)-linux-$(shell go env GOARCH)

.PHONY: build install dist example test race fuzz lint bench proto golden

build:
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/trace-convert

# manual writes the man page and the completions of the program under the prefix $(1).
define manual
	cd '$(1)' && mkdir -p share/man/man1 share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d
	cd '$(1)' && bin/trace-convert print-manual man > share/man/man1/trace-convert.1
	cd '$(1)' && bin/trace-convert print-manual bash > share/bash-completion/completions/trace-convert
	cd '$(1)' && bin/trace-convert print-manual zsh > share/zsh/site-functions/_trace-convert
	cd '$(1)' && bin/trace-convert print-manual fish > share/fish/vendor_completions.d/trace-convert.fish
endef

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/trace-convert '$(DESTDIR)$(PREFIX)/bin/'
	$(call manual,$(DESTDIR)$(PREFIX))

# The binary is static, because clusters have old C libraries.
dist:
	@[ "$$(go env GOOS)" = linux ] || { echo 'make dist builds on Linux only; use make install' >&2; exit 1; }
	rm -rf dist
	go build -trimpath -tags netgo,osusergo,sqlite_omit_load_extension -o dist/$(DIST)/bin/ \
		-ldflags '-s -w -X main.version=$(VERSION) -linkmode external -extldflags -static' ./cmd/trace-convert
	$(call manual,dist/$(DIST))
	cp -R README.md docs dist/$(DIST)/
	tar -C dist --owner=0 --group=0 -czf dist/$(DIST).tar.gz $(DIST)

example: build
	bin/trace-convert examples/synthetic.nvvp -o synthetic.pftrace

# The tests in golden/ run the built command, which go test's cache cannot see.
test:
	go test -count=1 -timeout 60m ./...

# The corpus adds much time to this pass, and no more code that runs in parallel.
race:
	TRACE_CONVERT_SHARED=/nonexistent TRACE_CONVERT_REQUIRE_ALL= go test -race -count=1 -timeout 60m ./...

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

proto:
	go generate ./proto

golden:
	go test -count=1 ./golden -run 'TestGolden|TestScripts' -update
