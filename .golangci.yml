version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (github.com/traceconvert/trace-convert/convert.Source).Close
        - (github.com/traceconvert/trace-convert/convert.Sink).Close
    testifylint:
      disable: [float-compare]
  exclusions:
    rules:
      # Closing what was only read, or cleaning up after an error, has nothing to report.
      - linters: [errcheck]
        source: '^\s*defer '
      # cgo expands this call into a comparison of two constants.
      - linters: [gocritic]
        source: 'C\.tc_open'

formatters:
  enable: [gofmt]
