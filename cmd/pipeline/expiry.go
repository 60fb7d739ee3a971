package main

import (
	"context"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
)

// expiryFlag is shared by the commands whose rows keep arriving: watch, and review with --brokers.
type expiryFlag struct {
	ExpireDays *int `placeholder:"DAYS" help:"Delete stories without a verdict after this long; 0 is never. It is remembered."`
}

func (f expiryFlag) setExpiry(ctx context.Context, expiry *desk.Expiry) error {
	switch {
	case f.ExpireDays == nil:
		return nil
	case *f.ExpireDays < 0 || *f.ExpireDays > desk.MaxDays:
		return cli.Usagef("--expire-days must be from 0 to %d", desk.MaxDays)
	}
	return expiry.SetDays(ctx, *f.ExpireDays)
}
