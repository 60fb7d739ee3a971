package main

import (
	"context"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
)

// expiryFlag is shared by the commands whose rows keep arriving: watch, and review with --brokers.
type expiryFlag struct {
	ExpireDays *int `placeholder:"DAYS" longhelp:"expiry.ExpireDays"`
}

var _ = cli.LongHelp(map[string]string{
	"expiry.ExpireDays": "Delete rows without a verdict, and their text, this long after they came; 0 is never. The desk remembers it " +
		"(default: 180 for a new desk, never for an upgraded one).",
})

func (f expiryFlag) setExpiry(ctx context.Context, expiry *desk.Expiry) error {
	switch {
	case f.ExpireDays == nil:
		return nil
	case *f.ExpireDays < 0 || *f.ExpireDays > desk.MaxDays:
		return cli.Usagef("--expire-days must be from 0 to %d", desk.MaxDays)
	}
	return expiry.SetDays(ctx, *f.ExpireDays)
}
