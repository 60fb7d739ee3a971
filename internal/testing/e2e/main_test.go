// Package e2e tests the real binaries, as users run them.
package e2e

import (
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }
