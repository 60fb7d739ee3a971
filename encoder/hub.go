package encoder

// Downloads go into Hugging Face's own cache, so that they are shared with its Python clients:
//
//	models--OWNER--NAME/refs/main               the commit in use
//	models--OWNER--NAME/snapshots/COMMIT/FILE   a file of that commit
//	models--OWNER--NAME/.no_exist/COMMIT/FILE   empty: that commit has no such file

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

// A repository is a model on the hub, with its folder in the cache.
type repository struct {
	name, endpoint, token string
	dir, commit           string
	onDownload            func(file string, done, total int64)
}

var (
	modelName  = regexp.MustCompile(`^\w[\w.-]*(?:/\w[\w.-]*)?$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

func isSet(variable string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv(variable)))
}

// timeout reads a number of seconds from an environment variable, or returns a default.
func timeout(variable string) time.Duration {
	const usual, longest = 10, 24 * 60 * 60
	seconds, err := strconv.ParseFloat(os.Getenv(variable), 64)
	if err != nil || !(seconds > 0) {
		seconds = usual
	}
	return time.Duration(min(seconds, longest) * float64(time.Second))
}

func newRepository(name string, onDownload func(string, int64, int64)) (*repository, error) {
	if !modelName.MatchString(name) {
		return nil, errors.New("it is neither a folder nor the name of a model, such as sentence-transformers/all-MiniLM-L6-v2")
	}
	user, _ := os.UserHomeDir() // without one, the cache is below the working folder
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
	r := &repository{
		name:     name,
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		dir:      filepath.Join(cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home, "hub")), "models--"+strings.ReplaceAll(name, "/", "--")),
	}
	r.onDownload = func(string, int64, int64) {}
	if onDownload != nil && !isSet("HF_HUB_DISABLE_PROGRESS_BARS") {
		r.onDownload = onDownload
	}
	if !isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
		r.token = strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved)))
	}
	if commit, _ := os.ReadFile(filepath.Join(r.dir, "refs", "main")); commitHash.Match(commit) {
		r.commit = string(commit)
	}
	return r, nil
}

func (r *repository) path(kind, name string) string {
	return filepath.Join(r.dir, kind, r.commit, filepath.FromSlash(name))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// file returns the local path of one of the model's files, and downloads it if it is not in the cache. If the model has
// no such file, nothing exists at that path.
func (r *repository) file(ctx context.Context, name string) (string, error) {
	if r.commit != "" && (exists(r.path("snapshots", name)) || exists(r.path(".no_exist", name))) {
		return r.path("snapshots", name), nil
	}
	if isSet("HF_HUB_OFFLINE") {
		return "", fmt.Errorf("%s is not in the cache %s, and HF_HUB_OFFLINE forbids a download", name, r.dir)
	}
	if err := r.download(ctx, name); err != nil {
		return "", err
	}
	return r.path("snapshots", name), nil
}

var errTimeout = errors.New("the server did not answer in time (see HF_HUB_ETAG_TIMEOUT and HF_HUB_DOWNLOAD_TIMEOUT)")

// download asks for a file's commit and checksum, and then for its content, which another server may hold.
func (r *repository) download(ctx context.Context, name string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout("HF_HUB_ETAG_TIMEOUT"), func() { cancel(errTimeout) })
	defer watchdog.Stop()
	head, err := r.request(ctx, http.MethodHead, name)
	if errors.Is(err, errNotFound) && r.commit != "" {
		return atomicfile.Write(r.path(".no_exist", name), func(io.Writer) error { return nil })
	} else if err != nil {
		return err
	}
	head.Body.Close()
	if r.commit == "" {
		if err := r.pin(head.Header.Get("X-Repo-Commit")); err != nil {
			return err
		}
	}
	checksum := strings.Trim(strings.TrimPrefix(cmp.Or(head.Header.Get("X-Linked-Etag"), head.Header.Get("Etag")), "W/"), `"`)

	idleTimeout := timeout("HF_HUB_DOWNLOAD_TIMEOUT")
	watchdog.Reset(idleTimeout)
	response, err := r.request(ctx, http.MethodGet, name)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	size := response.ContentLength
	body := &watchedReader{Reader: response.Body, onRead: func(done int64) {
		watchdog.Reset(idleTimeout)
		r.onDownload(name, done, size)
	}}
	if err := atomicfile.Write(r.path("snapshots", name), func(w io.Writer) error { return copyChecked(w, body, checksum) }); err != nil {
		return fmt.Errorf("cannot download %s from %s: %w", name, r.endpoint, err)
	}
	return nil
}

var errNotFound = errors.New("not found")

func (r *repository) request(ctx context.Context, method, name string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.endpoint+"/"+r.name+"/resolve/"+cmp.Or(r.commit, "main")+"/"+name, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "citestream")
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	response, err := hubClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w; check the network, or name a folder that holds the model", r.endpoint, err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	response.Body.Close()
	switch response.StatusCode {
	case http.StatusNotFound:
		return nil, fmt.Errorf("there is no such folder, and its %s is %w at %s: check the name", name, errNotFound, r.endpoint)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("there is no such folder, and %s answers %q: check the name, and set HF_TOKEN for a private model",
			r.endpoint, response.Status)
	}
	return nil, fmt.Errorf("%s answers %q for %s; try again later", r.endpoint, response.Status, name)
}

// hubClient stops a HEAD request at the redirect that has the checksum.
var hubClient = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 10
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" {
		return http.ErrUseLastResponse
	} else if len(earlier) >= mostRedirects {
		return errors.New("too many redirects")
	}
	return nil
}}

// pin records a commit of the model, so that all its files come from the same one.
func (r *repository) pin(commit string) error {
	if !commitHash.MatchString(commit) {
		return fmt.Errorf("%s does not answer as a Hugging Face hub does; check HF_ENDPOINT and any proxy", r.endpoint)
	}
	r.commit = commit
	return atomicfile.Write(filepath.Join(r.dir, "refs", "main"), func(w io.Writer) error {
		_, err := io.WriteString(w, commit)
		return err
	})
}

// maxGitFile bounds a file that is not in large-file storage.
const maxGitFile = 64 << 20

// copyChecked verifies the SHA-256 of a large file, or Git's SHA-1 of a small one.
func copyChecked(w io.Writer, body io.Reader, checksum string) error {
	var digest hash.Hash
	switch len(checksum) {
	case hex.EncodedLen(sha256.Size):
		digest = sha256.New()
	case hex.EncodedLen(sha1.Size):
		content, err := io.ReadAll(io.LimitReader(body, maxGitFile))
		if err != nil {
			return err
		}
		digest, body = sha1.New(), bytes.NewReader(content)
		fmt.Fprintf(digest, "blob %d\x00", len(content))
	default:
		return errors.New("the server gave no checksum")
	}
	if _, err := io.Copy(io.MultiWriter(w, digest), body); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != checksum {
		return fmt.Errorf("its checksum is %s and should be %s, so it was not kept; try again", got, checksum)
	}
	return nil
}

type watchedReader struct {
	io.Reader
	onRead func(done int64)
	done   int64
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	r.done += int64(n)
	r.onRead(r.done)
	return n, err
}
