package entities_test

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/cli"
)

func ids(list []entities.Entity) []string {
	var ids []string
	for _, entity := range list {
		ids = append(ids, entity.ID)
	}
	return ids
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(cli.Advise(err), part) {
			t.Errorf("error %v, want one with %q", err, part)
		}
	}
}
