package web

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk"
)

// storageForm is the part of the settings page about the database.
type storageForm struct {
	Size, Days, Refusal string
	Saved               bool
}

func (s settingsPages) fillStorageForm(r *http.Request, form *storageForm) error {
	size, err := s.desk.Store.Bytes(r.Context())
	if err != nil {
		return err
	}
	form.Size, form.Saved = humanize.Bytes(uint64(size)), r.URL.Query().Get("saved") == "storage"
	days, err := s.watcher.Expiry.Days(r.Context())
	if form.Refusal == "" && days > 0 {
		form.Days = strconv.Itoa(days)
	}
	return err
}

func (s settingsPages) saveStorage(w http.ResponseWriter, r *http.Request) error {
	typed := strings.TrimSpace(r.PostForm.Get("expire_days"))
	days, err := strconv.Atoi(typed)
	if err == nil || typed == "" {
		err = s.watcher.Expiry.SetDays(r.Context(), days)
	} else {
		err = desk.Refusef("give a whole number of days, or nothing to keep the stories for ever")
	}
	if isRefusal(err) {
		page := s.settingsPage(r)
		page.Storage = storageForm{Days: typed, Refusal: err.Error()}
		return s.renderSettings(w, r, http.StatusBadRequest, page)
	}
	if err != nil {
		return err
	}
	return redirect(w, r, "/settings?saved=storage#storage")
}

func (s settingsPages) exportBackup(w http.ResponseWriter, r *http.Request) error {
	return s.desk.Store.Backup(r.Context(), func(content io.Reader, size int64) error {
		w.Header().Set("Content-Type", "application/vnd.sqlite3")
		w.Header().Set("Content-Disposition", `attachment; filename="desk-`+time.Now().Format(time.DateOnly)+`.db"`)
		// The length lets a client detect an incomplete download.
		w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
		if _, err := io.Copy(w, content); err != nil {
			zerolog.Ctx(r.Context()).Warn().Err(err).Msg("a backup was not downloaded to its end")
		}
		return nil
	})
}
