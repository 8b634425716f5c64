PREFIX  ?= /usr/local
EVENTS  ?= 1000000
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)

.PHONY: build install test lint bench proto golden example

build:
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/trace-convert

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/trace-convert '$(DESTDIR)$(PREFIX)/bin/'

example: build
	bin/trace-convert examples/synthetic.nvvp -o synthetic.pftrace

# The tests in golden/ run the built command, which go test's cache cannot see.
test:
	go test -count=1 -timeout 60m ./...

lint:
	go vet ./...
	golangci-lint run

bench: build
	go run ./golden/bench -events $(EVENTS) $(BENCHFLAGS)

proto:
	go generate ./proto

golden:
	go test -count=1 ./golden -run 'TestGolden|TestScripts' -update
