package web

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// gate decides which requests are let in.
type gate struct{ *site }

// Access says who may use the page.
type Access struct {
	// Token is the owner's. It or an invitation's secret must come with every request.
	Token string
	// Hosts are the names by which the page is reached, besides localhost.
	Hosts []string
}

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	cookieDays = 90
	// secretBytes is the length of a derived secret, and cookieNameDigits that of the part which names the cookie.
	secretBytes, cookieNameDigits = 16, 8
	loginPath                     = "/login"
)

// derive makes a secret for one purpose from the token. The token cannot be recovered from it.
func (a Access) derive(purpose string) string {
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil)[:secretBytes])
}

// feedKey gives access to the Atom feeds and nothing else, so it is safe to give to a feed reader. An editor's ends with their link.
// The zero Editor is the owner.
func (a Access) feedKey(editor store.Editor) string {
	return a.derive("feed" + editor.Digest)
}

// digestOf is what the desk keeps of an invitation's secret. It depends on the token, so a new token ends all invitations.
func (a Access) digestOf(secret string) string {
	return a.digestPrefix() + a.derive("invitation "+secret)
}

func (a Access) digestPrefix() string { return a.derive("invitations")[:cookieNameDigits] }

// hasLink reports whether an editor's link opens the desk.
func (a Access) hasLink(editor store.Editor) bool {
	return strings.HasPrefix(editor.Digest, a.digestPrefix())
}

// visitor is who has sent a request. The zero value is a stranger.
type visitor struct {
	store.Editor
	isOwner bool
	// hasTeam means that the owner has invited someone.
	hasTeam bool
}

func (v visitor) isKnown() bool { return v.isOwner || v.ID > 0 }

type visitorKey struct{}

func visitorOf(ctx context.Context) visitor {
	v, _ := ctx.Value(visitorKey{}).(visitor)
	return v
}

// cookie returns the login cookie. Its name depends on the token, because browsers share cookies between the ports of one host.
func (a Access) cookie() *http.Cookie {
	return &http.Cookie{
		Name: "citestream-" + a.derive("name")[:cookieNameDigits], Value: a.derive("cookie"),
		Path: "/", MaxAge: cookieDays * secondsPerDay, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

// editorCookie holds an invitation's secret. It is not the owner's cookie, so that an owner who tries a link stays the owner.
func (a Access) editorCookie(secret string) *http.Cookie {
	cookie := a.cookie()
	cookie.Name, cookie.Value = cookie.Name+"-editor", secret
	return cookie
}

func same(given, wanted string) bool { return given != "" && hmac.Equal([]byte(given), []byte(wanted)) }

// knowsHost checks the Host header, to stop DNS rebinding, in which an attacker's domain
// is pointed at this machine. An IP address cannot be rebound.
func (a Access) knowsHost(header string) bool {
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: header}).Hostname()), ".")
	if slices.ContainsFunc(a.Hosts, func(known string) bool { return strings.EqualFold(known, host) }) {
		return true
	}
	_, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil
}

// invited returns the editor whose link has a secret.
func (a Access) invited(editors []store.Editor, secret string) (store.Editor, bool) {
	digest := a.digestOf(secret)
	if at := slices.IndexFunc(editors, func(e store.Editor) bool { return same(e.Digest, digest) }); at >= 0 {
		return editors[at], true
	}
	return store.Editor{}, false
}

// cookieFor returns the cookie for which a token or an invitation's secret is exchanged, or nil if it is neither.
func (a Access) cookieFor(editors []store.Editor, token string) *http.Cookie {
	if same(token, a.Token) {
		return a.cookie()
	}
	if _, found := a.invited(editors, token); found {
		return a.editorCookie(token)
	}
	return nil
}

// identify says who has sent a request.
func (a Access) identify(editors []store.Editor, r *http.Request) visitor {
	sent := func(wanted *http.Cookie) string {
		if cookie, err := r.Cookie(wanted.Name); err == nil {
			return cookie.Value
		}
		return ""
	}
	hasKey := func(e store.Editor) bool {
		return r.URL.Path == atomPath && same(r.URL.Query().Get("key"), a.feedKey(e))
	}
	bearer, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !isBearer {
		bearer = ""
	}
	v := visitor{hasTeam: len(editors) > 0}
	if v.isOwner = same(bearer, a.Token) || same(sent(a.cookie()), a.cookie().Value) || hasKey(store.Editor{}); v.isOwner {
		return v
	}
	v.Editor, _ = a.invited(editors, cmp.Or(bearer, sent(a.editorCookie(""))))
	if at := slices.IndexFunc(editors, func(e store.Editor) bool { return a.hasLink(e) && hasKey(e) }); at >= 0 {
		v.Editor = editors[at]
	}
	return v
}

// isPublic reports whether the login form needs a path. Those reveal none of the desk's data.
func isPublic(r *http.Request) bool {
	return r.URL.Path == loginPath || path.Dir(r.URL.Path) == "/assets"
}

// isCrossSite reports whether a request comes from another site and is more than a followed link.
func isCrossSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return new(http.CrossOriginProtection).Check(r) != nil ||
		(site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

func (s gate) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !s.access.knowsHost(r.Host):
			http.Error(w, "This desk does not go by that name. To allow a name, start it with --host NAME.", http.StatusForbidden)
		case isCrossSite(r):
			http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
		default:
			s.admit(w, r, next)
		}
	})
}

// admit passes on a request that comes from the owner or an editor. The editors are read each time, so a revocation holds at once.
func (s gate) admit(w http.ResponseWriter, r *http.Request, next http.Handler) {
	editors, err := s.desk.Store.Editors(r.Context())
	if err != nil {
		http.Error(w, "The desk cannot read its database, or is stopping.", http.StatusServiceUnavailable)
		return
	}
	query := r.URL.Query()
	cookie, v := s.access.cookieFor(editors, query.Get("token")), s.access.identify(editors, r)
	query.Del("token")
	switch {
	case r.Method == http.MethodGet && cookie != nil:
		// The token is exchanged for a cookie, and the redirect removes it from the address bar.
		http.SetCookie(w, cookie)
		http.Redirect(w, r, link(localPath(r.URL.EscapedPath()), query), http.StatusSeeOther)
	case !v.isKnown() && !isPublic(r):
		s.askForToken(w, r, loginPage{Next: link(r.URL.EscapedPath(), query)})
	default:
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, v)))
	}
}

type loginPage struct {
	// Next is the page that was asked for.
	Next  string
	Wrong bool
}

func (s gate) askForToken(w http.ResponseWriter, r *http.Request, page loginPage) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	if r.Method != http.MethodGet && !page.Wrong {
		page.Next = "/"
	}
	page.Wrong = page.Wrong || r.URL.Query().Has("token")
	if wantsJSON(r) || r.URL.Path == atomPath || s.render(w, http.StatusUnauthorized, "login.html", page) != nil {
		const advice = "This desk needs its access token. Open the address that it printed when it started, which ends in ?token=…"
		http.Error(w, advice, http.StatusUnauthorized)
	}
}

// login accepts the token, the whole address that the desk printed at its start, or an invitation.
func (s gate) login(w http.ResponseWriter, r *http.Request) error {
	token, next := strings.TrimSpace(r.PostForm.Get("token")), localPath(r.PostForm.Get("next"))
	if address, err := url.Parse(token); err == nil && address.Query().Has("token") {
		token = address.Query().Get("token")
	}
	editors, err := s.desk.Store.Editors(r.Context())
	if err != nil {
		return err
	}
	cookie := s.access.cookieFor(editors, token)
	if cookie == nil {
		s.askForToken(w, r, loginPage{Next: next, Wrong: true})
		return nil
	}
	http.SetCookie(w, cookie)
	return redirect(w, r, next)
}

// localPath returns a path if a browser would take it as one on this site, and else "/".
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsAny(path, "\\\t\r\n") {
		return "/"
	}
	return path
}
