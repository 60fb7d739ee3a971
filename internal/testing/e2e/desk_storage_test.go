package e2e

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestDeskBackupRestoresTheRowsAndTheExpiry(t *testing.T) {
	t.Parallel()
	d := startDesk(t, append(newNewsroom(t, 6).flags, "--expire-days", "45")...)
	desktest.Eventually(t, "the rows", func() bool { return len(d.rows("")) == 4 })
	if page := d.get("/settings"); !strings.Contains(page, `name="expire_days" value="45"`) {
		t.Error("the page does not show the flag's days")
	}
	for _, typed := range []string{"soon", "-1", "1.5"} {
		d.expect(http.StatusBadRequest, http.MethodPost, "/settings/storage", "expire_days="+typed)
	}
	d.post("/settings/storage", url.Values{"expire_days": {" 60 "}})
	backup := testbed.WriteFile(t, "desk.db", d.get("/export/backup.db"))

	restored := startDesk(t, "watch", "--no-wiki", "--data", filepath.Dir(backup))
	if rows := restored.rows(""); len(rows) != 4 || !strings.Contains(restored.get("/settings"), `name="expire_days" value="60"`) {
		t.Errorf("the restored desk has %d rows, or another setting", len(rows))
	}
}
