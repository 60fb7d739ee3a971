//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	server, want := kafkatest.RealBroker(t), t.TempDir()
	testbed.Run(t, "pipeline", "run", "--out", want)
	file := func(name string) string { return filepath.Join(server.Dir, name) }
	password, trust := strings.TrimSpace(read(t, file("password"))), []string{"--tls-ca", file("cert.pem")}
	login := func(mechanism string, more ...string) []string {
		return append([]string{"--brokers", server.Address(1), "--sasl", mechanism, "--sasl-user", "citestream"}, more...)
	}
	for name, c := range map[string]struct {
		flags             []string
		password, refusal string
	}{
		"plain":         {login("plain", trust...), password, ""},
		"scram-sha-256": {login("scram-sha-256", trust...), password, ""},
		"scram-sha-512": {append(login("scram-sha-512", trust...), "--sasl-password-file", file("password")), "", ""},
		"client certificate": {
			append([]string{"--brokers", server.Address(2), "--tls-cert", file("cert.pem"), "--tls-key", file("key.pem")}, trust...), "", "",
		},
		"wrong password":    {login("scram-sha-256", trust...), "mistyped-secret", "check --sasl, --sasl-user and the password"},
		"unknown authority": {login("plain", "--tls"), password, "--tls-ca"},
		"no TLS":            {login("scram-sha-256", "--connect-timeout", "2s"), password, "whether it needs --tls"},
	} {
		t.Run(name, func(t *testing.T) {
			out := t.TempDir()
			command := []string{"run", "--out", out, "--partitions", "2", "--log-level", "debug", "--connect-timeout", "3m"}
			cmd := testbed.Command(t, "pipeline", slices.Concat(command, c.flags)...)
			cmd.Env = append(os.Environ(), "CITESTREAM_SASL_PASSWORD="+c.password)
			result := testbed.Finish(t, cmd)
			if all := result.Stdout + result.Stderr; strings.Contains(all, password) || strings.Contains(all, "mistyped-secret") {
				t.Error("the password is in the output")
			}
			if (result.Exit == 0) != (c.refusal == "") || !strings.Contains(result.Stderr, c.refusal) {
				t.Fatalf("exit %d, want the refusal %q\n%s", result.Exit, c.refusal, result.Stderr)
			}
			if c.refusal == "" {
				sameFile(t, filepath.Join(out, "central.run.gz"), filepath.Join(want, "central.run.gz"))
			}
		})
	}
}
