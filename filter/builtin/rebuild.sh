#!/bin/sh
# Trains the built-in models on the whole Wikinews set. Run it through go generate.
set -eu
data=../../shared/data/wikinews
go build -o builtin/.trainer ../cmd/trainer
trap 'rm builtin/.trainer' EXIT
for scenario in central central+relevant; do
	builtin/.trainer fit --portable --docs $data/documents.jsonl --entities $data/entities.jsonl.gz \
		--judgments $data/judgments.tsv --train-until 2015-01-01 --scenario $scenario --out "builtin/$scenario.model.gz"
done
