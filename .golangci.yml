version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nilerr
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The direction of imports, as ARCHITECTURE.md describes it. A file must satisfy every rule that
    # lists it. A package is a prefix, and an allowed prefix wins over a shorter denied one.
    depguard:
      rules:
        # Only programs and applications import an application.
        applications:
          list-mode: lax
          files:
            - "$all"
            - "!${config-path}/cmd/**"
            - "!${config-path}/bench/**"
            - "!${config-path}/internal/app/**"
            - "!${config-path}/internal/testing/**"
            - "!$test"
          deny:
            - pkg: github.com/citestream/citestream/internal/app/
              desc: imports point one way; see ARCHITECTURE.md
        # Plumbing knows nothing of the product.
        plumbing:
          list-mode: lax
          files:
            - "${config-path}/internal/plumbing/**"
            - "!$test"
          allow:
            - github.com/citestream/citestream/internal/plumbing/
          deny:
            - pkg: github.com/citestream/citestream/
              desc: imports point one way; see ARCHITECTURE.md
        # The text packages know nothing of entities or documents.
        text:
          list-mode: lax
          files:
            - "${config-path}/internal/text/**"
            - "!$test"
          allow:
            - github.com/citestream/citestream/internal/plumbing/
            - github.com/citestream/citestream/internal/text/
          deny:
            - pkg: github.com/citestream/citestream/
              desc: imports point one way; see ARCHITECTURE.md
        # psvm knows nothing of text.
        psvm:
          list-mode: lax
          files:
            - "${config-path}/psvm/**"
            - "!$test"
          allow:
            - github.com/citestream/citestream/internal/plumbing/
            - github.com/citestream/citestream/psvm
          deny:
            - pkg: github.com/citestream/citestream/
              desc: imports point one way; see ARCHITECTURE.md
        # trec and cutoff know nothing of models.
        evaluation:
          list-mode: lax
          files:
            - "${config-path}/trec/**"
            - "${config-path}/cutoff/**"
            - "${config-path}/internal/entityid/**"
            - "!$test"
          allow:
            - github.com/citestream/citestream/internal/entityid
            - github.com/citestream/citestream/internal/plumbing/
            - github.com/citestream/citestream/trec
          deny:
            - pkg: github.com/citestream/citestream/
              desc: imports point one way; see ARCHITECTURE.md
        # What reads documents and entities knows nothing of features.
        inputs:
          list-mode: lax
          files:
            - "${config-path}/stream/**"
            - "${config-path}/entities/**"
            - "${config-path}/encoder/**"
            - "${config-path}/internal/article/**"
            - "${config-path}/internal/corpus/**"
            - "${config-path}/internal/index/**"
            - "${config-path}/internal/names/**"
            - "${config-path}/internal/wiki/**"
            - "!$test"
          deny:
            - pkg: github.com/citestream/citestream/claims
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/features
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/filter
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/psvm
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/cutoff
              desc: imports point one way; see ARCHITECTURE.md
        # The filter joins these, so they do not import it.
        features:
          list-mode: lax
          files:
            - "${config-path}/features/**"
            - "${config-path}/claims/**"
            - "${config-path}/internal/extract/**"
            - "${config-path}/internal/identity/**"
            - "${config-path}/internal/observe/**"
            - "${config-path}/internal/vital/**"
            - "!$test"
          deny:
            - pkg: github.com/citestream/citestream/filter
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/cutoff
              desc: imports point one way; see ARCHITECTURE.md
        # The order of the applications is desk, kafka, job, and then the rest.
        below-job:
          list-mode: lax
          files:
            - "${config-path}/internal/app/cli/**"
            - "${config-path}/internal/app/evaluation/**"
            - "${config-path}/internal/app/ownfeatures/**"
            - "${config-path}/internal/app/report/**"
            - "${config-path}/internal/app/sample/**"
            - "${config-path}/internal/app/table/**"
            - "!$test"
          deny:
            - pkg: github.com/citestream/citestream/internal/app/desk
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/internal/app/job
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/internal/app/kafka
              desc: imports point one way; see ARCHITECTURE.md
        # A job does not know what carries its documents.
        job:
          list-mode: lax
          files:
            - "${config-path}/internal/app/job/**"
            - "!$test"
          deny:
            - pkg: github.com/citestream/citestream/internal/app/desk
              desc: imports point one way; see ARCHITECTURE.md
            - pkg: github.com/citestream/citestream/internal/app/kafka
              desc: imports point one way; see ARCHITECTURE.md
        # The desk reads a topic, and not the reverse.
        kafka:
          list-mode: lax
          files:
            - "${config-path}/internal/app/kafka/**"
            - "!$test"
          deny:
            - pkg: github.com/citestream/citestream/internal/app/desk
              desc: imports point one way; see ARCHITECTURE.md
  exclusions:
    presets:
      # Closing a file that was only read, and printing to a terminal.
      - std-error-handling
    rules:
      # These hold words of other languages.
      - path: internal/text/language/|internal/article/credit.go|internal/app/desk/cite/local_test.go
        linters: [misspell]
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
