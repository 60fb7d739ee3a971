package stream

import (
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/article"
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
	if !article.IsOwnURL(d.URL, d.Time) {
		identity = d.Title + "\n" + d.Text
	}
	return fmt.Sprintf("%d-%x", d.Time.Unix(), md5.Sum([]byte(identity)))
}
