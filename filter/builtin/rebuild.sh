#!/bin/sh
# Trains the built-in models on the whole Wikinews set. Run it through go generate.
set -eu
data=../../shared/data/wikinews
go build -o builtin/.trainer ../cmd/trainer
trap 'rm builtin/.trainer' EXIT
fit() {
	scenario=$1
	shift
	builtin/.trainer fit --portable --docs $data/documents.jsonl --entities $data/entities.jsonl.gz \
		--judgments $data/judgments.tsv --train-until 2015-01-01 --scenario $scenario --out "builtin/$scenario.model.gz" "$@"
}
fit central
# Whether a document is relevant at all depends little on who else is in it,
# and what these articles teach about rivals carried over badly to other news.
fit central+relevant --without rivals
