package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// gate decides which requests are let in.
type gate struct{ *site }

// Access says who may use the page.
type Access struct {
	// Token must come with every request.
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

// feedKey gives access to the Atom feeds and nothing else, so it is safe to give to a feed reader.
func (a Access) feedKey() string {
	return a.derive("feed")
}

// cookie returns the login cookie. Its name depends on the token, because browsers share cookies between the ports of one host.
func (a Access) cookie() *http.Cookie {
	return &http.Cookie{
		Name: "citestream-" + a.derive("name")[:cookieNameDigits], Value: a.derive("cookie"),
		Path: "/", MaxAge: cookieDays * secondsPerDay, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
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

func (a Access) admits(r *http.Request) bool {
	// The login form needs these paths, and they reveal none of the desk's data.
	if r.URL.Path == loginPath || path.Dir(r.URL.Path) == "/assets" {
		return true
	}
	wanted := a.cookie()
	if cookie, err := r.Cookie(wanted.Name); err == nil && same(cookie.Value, wanted.Value) {
		return true
	}
	return same(r.Header.Get("Authorization"), "Bearer "+a.Token) || r.URL.Path == atomPath && same(r.URL.Query().Get("key"), a.feedKey())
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
		query := r.URL.Query()
		switch {
		case !s.access.knowsHost(r.Host):
			http.Error(w, "This desk does not go by that name. To allow a name, start it with --host NAME.", http.StatusForbidden)
		case isCrossSite(r):
			http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
		case r.Method == http.MethodGet && same(query.Get("token"), s.access.Token):
			// The token is exchanged for a cookie, and the redirect removes it from the address bar.
			http.SetCookie(w, s.access.cookie())
			query.Del("token")
			http.Redirect(w, r, link(localPath(r.URL.EscapedPath()), query), http.StatusSeeOther)
		case !s.access.admits(r):
			query.Del("token")
			s.askForToken(w, r, loginPage{Next: link(r.URL.EscapedPath(), query)})
		default:
			next.ServeHTTP(w, r)
		}
	})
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

// login accepts the token, or the whole address that the desk printed at its start.
func (s gate) login(w http.ResponseWriter, r *http.Request) error {
	token, next := strings.TrimSpace(r.PostForm.Get("token")), localPath(r.PostForm.Get("next"))
	if address, err := url.Parse(token); err == nil && address.Query().Has("token") {
		token = address.Query().Get("token")
	}
	if !same(token, s.access.Token) {
		s.askForToken(w, r, loginPage{Next: next, Wrong: true})
		return nil
	}
	http.SetCookie(w, s.access.cookie())
	return redirect(w, r, next)
}

// localPath returns a path if a browser would take it as one on this site, and else "/".
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsAny(path, "\\\t\r\n") {
		return "/"
	}
	return path
}
