package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// projectPages show the project's editors and its report.
type projectPages struct{ *site }

const (
	projectPath   = "/project"
	maxEditors    = 200
	maxNameLength = 85 // as for a user of MediaWiki
)

type editorView struct {
	store.Editor
	HasLink bool
}

// invitation is a link that has just been made. It is shown this once, since the desk does not keep it.
type invitation struct {
	Name string `json:"name"`
	Link string `json:"link"`
	// IsLocal means that the link works on this machine only.
	IsLocal bool `json:"-"`
}

type projectPage struct {
	frame
	Me      string
	Editors []editorView
	// Typed is a name that was refused, and Refusal says why.
	Typed, Refusal string
	Invitation     *invitation
	Report         reportForm
}

func (s projectPages) project(w http.ResponseWriter, r *http.Request) error {
	return s.renderProject(w, r, http.StatusOK, projectPage{})
}

func (s projectPages) renderProject(w http.ResponseWriter, r *http.Request, status int, page projectPage) error {
	editors, err := s.desk.Store.Editors(r.Context())
	if err != nil {
		return err
	}
	page.Me = visitorOf(r.Context()).Name
	for _, editor := range editors {
		page.Editors = append(page.Editors, editorView{editor, s.access.hasLink(editor)})
	}
	if err := s.fillReportForm(r, &page.Report); err != nil {
		return err
	}
	page.frame, err = s.frame(r, "project", "Project", "")
	if err != nil {
		return err
	}
	return s.render(w, status, "project.html", page)
}

// checkName says what is wrong with the name of a new editor.
func checkName(name string, editors []store.Editor) error {
	taken := []string{ownerName, deskName, "you"}
	for _, editor := range editors {
		taken = append(taken, editor.Name)
	}
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxNameLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return desk.Refusef("an editor's name has 1 to %d characters", maxNameLength)
	case slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }):
		return desk.Refusef("the name %q is taken", name)
	case len(editors) >= maxEditors:
		return desk.Refusef("a desk can have up to %d editors", maxEditors)
	}
	return nil
}

// invite makes a link for the new editor in the field "name", or a new link for the one in "again".
func (s projectPages) invite(w http.ResponseWriter, r *http.Request) error {
	editors, err := s.desk.Store.Editors(r.Context())
	if err != nil {
		return err
	}
	name := r.PostForm.Get("again")
	if !slices.ContainsFunc(editors, func(e store.Editor) bool { return e.Name == name }) {
		name = strings.Join(strings.Fields(r.PostForm.Get("name")), " ")
		if err := checkName(name, editors); err != nil && wantsJSON(r) {
			return err
		} else if err != nil {
			return s.renderProject(w, r, http.StatusBadRequest, projectPage{Typed: name, Refusal: err.Error()})
		}
	}
	secret := rand.Text()
	err = s.desk.Store.Update(r.Context(), func(tx *store.Tx) error {
		tx.Invite(name, s.access.digestOf(secret))
		return nil
	})
	if err != nil {
		return err
	}
	// Behind a TLS proxy, only the browser's Origin tells the scheme. The guard has checked that it is this site's.
	home := cmp.Or(r.Header.Get("Origin"), "http://"+r.Host)
	made := &invitation{Name: name, Link: home + link("/", url.Values{"token": {secret}}), IsLocal: isLoopback(r.Host)}
	if wantsJSON(r) {
		return writeJSON(w, http.StatusOK, made)
	}
	return s.renderProject(w, r, http.StatusOK, projectPage{Invitation: made})
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func (s projectPages) revoke(w http.ResponseWriter, r *http.Request) error {
	id, err := strconv.ParseInt(r.PostForm.Get("id"), 10, 64)
	if err != nil || id <= 0 {
		return desk.Refusef("give the id of an invited editor")
	}
	err = s.desk.Store.Update(r.Context(), func(tx *store.Tx) error {
		tx.Revoke(store.EditorID(id))
		return nil
	})
	if err != nil {
		return err
	}
	return redirect(w, r, projectPath)
}
