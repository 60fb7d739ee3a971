package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// version is set by the linker for a build outside a checkout, such as the Dockerfile's.
var version string

type versionFlag struct {
	Version kong.VersionFlag `env:"-" help:"Print the version and exit."`
}

// versionLine returns the line that --version prints. The version is the one set by the linker, or else the tag or commit
// that the go command recorded in the build.
func versionLine(program string) string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return fmt.Sprintf("%s (citestream) %s %s %s/%s",
		program, cmp.Or(version, built, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
