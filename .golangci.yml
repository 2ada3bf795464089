version: "2"
run:
  build-tags: [kerberos, root, legacy, monitors]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    staticcheck:
      # Naming an embedded field is how two fields of one name are told apart.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
  exclusions:
    presets: [std-error-handling]
