package web

import (
	"context"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// teamView is what the project's editors have done about a row.
type teamView struct{}

func (s rowViewer) teamOf(_ context.Context, _ store.Row) (teamView, error) { return teamView{}, nil }
