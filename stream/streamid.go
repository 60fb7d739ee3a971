package stream

import (
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// secondsBits limits the epoch seconds in a stream id.
const secondsBits = 37

func streamIDSeconds(id string) (int64, bool) {
	digits, hash, _ := strings.Cut(id, "-")
	if len(hash) != 2*md5.Size {
		return 0, false
	}
	var sum [md5.Size]byte
	if _, err := hex.Decode(sum[:], []byte(hash)); err != nil {
		return 0, false
	}
	seconds, err := strconv.ParseUint(digits, 10, secondsBits)
	return int64(seconds), err == nil
}

func (d *Document) misdated() bool {
	var room [20]byte
	digits, _, _ := strings.Cut(d.StreamID, "-")
	return digits != string(strconv.AppendInt(room[:0], d.Time.Unix(), 10))
}

// MakeStreamID returns the stream id that a reader gives a document without one: its time, and the MD5 of its URL. The
// title and text stand in for a URL that is missing or that other stories may share.
func (d *Document) MakeStreamID() string {
	identity := d.URL
	if !d.HasOwnURL() {
		identity = d.Title + "\n" + d.Text
	}
	return fmt.Sprintf("%d-%x", d.Time.Unix(), md5.Sum([]byte(identity)))
}

var (
	siteAddress = regexp.MustCompile(`^(?:\w+://[^/?#]*|[\w-]+(?:\.[\w-]+)+(?:/|$))`)
	// ownAddress matches what tells a story from others on its site: a number, a query, a fragment, or three joined words.
	ownAddress = regexp.MustCompile(`\d.|.\d|\?.|.#.|(?:[-_+][^-_+/]+){2}|[^\x00-\x7f]{4}`)
	indexPage  = regexp.MustCompile(`(?i)(?:^|/)(?:(?:index|default|home)(?:\.\w+)?)?$`)
)

// HasOwnURL reports whether the URL can be taken to identify the story. That is not so of a placeholder such as "N/A",
// of a home page, or of a section's page such as "/news/". A path of a word or two may be a section's as well, so it does
// not identify a document that is dated only to the day.
func (d *Document) HasOwnURL() bool {
	const secondsPerDay, shortestSection = 24 * 60 * 60, len("/rss")
	if d.URL == "" {
		return false
	}
	site := siteAddress.FindString(d.URL)
	switch path := strings.TrimRight(d.URL[len(site):], "?#"); {
	case ownAddress.MatchString(path):
		return true
	case site == "" && !strings.HasPrefix(path, "/"), indexPage.MatchString(path):
		return false
	default:
		return d.Time.Unix()%secondsPerDay != 0 || len(path) < shortestSection
	}
}
