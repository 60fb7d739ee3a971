module github.com/citestream/citestream

go 1.26.0
