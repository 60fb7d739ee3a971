package alerts

import (
	"crypto/tls"
	"encoding/pem"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/mailtest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestAPasswordWorksWhateverElseIsAdvertised(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does SSL_CERT_FILE name the trusted certificates")
	}
	lender := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1
	lender.Close()
	trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	t.Setenv("SSL_CERT_FILE", testbed.WriteFile(t, "trusted.pem", string(trusted)))
	for _, advertised := range []string{"NTLM CRAM-MD5 PLAIN", "GSSAPI NTLM LOGIN", "SCRAM-SHA-256 CRAM-MD5 LOGIN PLAIN"} {
		server := mailtest.ServeTLS(t, &tls.Config{Certificates: lender.TLS.Certificates}, strings.Fields(advertised)...)
		settings := mailSettings(server)
		settings.Security = StartTLS
		if err := Test(t.Context(), Email, settings); err != nil || len(server.Letters()) != 1 {
			t.Errorf("%s: %v", advertised, err)
		}
	}
}

func TestARefusedRecipientCostsTheOthersNothing(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "desk.db"))
	check(t, err)
	defer db.Close()
	server := mailtest.Serve(t)
	server.RefuseRecipient("gone@example.org", 550)
	server.RefuseRecipient("full@example.org", 452)
	settings := mailSettings(server)
	settings.Daily, settings.To = false, "gone@example.org, a@example.org, full@example.org"
	// Each step opens the alerts anew, as a restart does.
	open := func() *Alerts {
		a, err := Open(t.Context(), db, func(row store.Row) Story { return Story{Name: row.Entity, StreamID: row.StreamID, Title: row.Title} })
		check(t, err)
		return a
	}
	check(t, open().Configure(t.Context(), Email, settings))
	row := store.Row{StreamID: "1", Entity: "Zoë", Story: "1", Card: store.Card{Title: "Flood"}, Scores: store.Scores{Central: 900}}
	check(t, db.Update(t.Context(), func(tx *store.Tx) error { tx.PutRow(row); return nil }))
	now := time.Now()
	expect := func(after time.Duration, delivered, refused []string) {
		t.Helper()
		a := open()
		check(t, a.sendDue(t.Context(), a.channels[Email], now.Add(after)))
		var to, not []string
		for _, letter := range server.Letters() {
			if strings.Contains(letter.Body, "Flood") {
				to = append(to, letter.To...)
			}
		}
		for _, refusal := range a.State(Email).Refused {
			not = append(not, refusal.Address)
		}
		if !slices.Equal(to, delivered) || !slices.Equal(not, refused) {
			t.Fatalf("after %v it has gone to %q and not to %q", after, to, not)
		}
	}
	expect(0, []string{"a@example.org"}, []string{"gone@example.org", "full@example.org"})
	expect(deferredWait, []string{"a@example.org"}, []string{"gone@example.org", "full@example.org"})
	server.RefuseRecipient("full@example.org", 0)
	for _, after := range []time.Duration{2 * deferredWait, 3 * deferredWait} {
		expect(after, []string{"a@example.org", "full@example.org"}, []string{"gone@example.org"})
	}
	for _, settings.To = range []string{"gone@example.org", settings.To} {
		if err := Test(t.Context(), Email, settings); err == nil || !strings.Contains(err.Error(), "gone@example.org (550 ") {
			t.Errorf("a test to %s gives %v", settings.To, err)
		}
	}
}
