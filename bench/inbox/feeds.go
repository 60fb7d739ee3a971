package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/stream"
)

var (
	feedCount = flag.Int("feeds", 100, "how many large feeds to read")
	itemBytes = flag.Int("item-bytes", 10_000, "the length of the text of each of their items")
)

const (
	feedBytes = 15_000_000
	memoryMB  = 600
	// One item in every namedEvery names the watched entity.
	namedEvery = 500
	// feedMark is replaced by the feed's number, so that no two feeds have an item in common.
	feedMark = "FEEDMARK"
)

// largeFeed returns the text of a feed, split at each feedMark, and the number of its items.
func largeFeed() (pieces [][]byte, items int) {
	var docs []*stream.Document
	for size := 0; size < feedBytes; items++ {
		subject := "The council"
		if items%namedEvery == 0 {
			subject = name(0)
		}
		doc := desktest.Story(items, subject, true)
		doc.Text = feedMark + " " + strings.Repeat(doc.Text+" ", *itemBytes/len(doc.Text)+1)[:*itemBytes]
		doc.ID, doc.URL = doc.ID+feedMark, doc.URL+"/"+feedMark
		docs, size = append(docs, doc), size+len(desktest.RSS(doc))-len(desktest.RSS())
	}
	return bytes.Split([]byte(desktest.RSS(docs...)), []byte(feedMark)), items
}

// readLargeFeeds runs the real command, so that the feeds' server does not count towards its memory.
func readLargeFeeds(ctx context.Context) error {
	pieces, items := largeFeed()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for i, piece := range pieces { // chunked, so that the desk does not know the length beforehand
			if i > 0 {
				fmt.Fprintf(w, "%0*s", len(feedMark), r.URL.Path[1:])
			}
			if _, err := w.Write(piece); err != nil {
				return
			}
		}
	}))
	defer server.Close()
	dir, err := buildPipeline()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	args := []string{"watch", "--no-wiki", "--entities", "-", "--data", dir, "--listen", "127.0.0.1:0", "--interval", "24h"}
	for i := range *feedCount {
		args = append(args, "--feed", fmt.Sprint(server.URL, "/", i))
	}
	desk := exec.CommandContext(ctx, filepath.Join(dir, "pipeline"), args...)
	desk.Stdin, desk.Stderr = strings.NewReader(name(0)), os.Stderr
	home, err := startDesk(desk)
	if err != nil {
		return err
	}
	defer func() { _, _ = desk.Process.Kill(), desk.Wait() }() // their errors only say that it was killed
	started := time.Now()
	documents, err := awaitSources(home)
	if err != nil {
		return err
	}
	peak, err := peakMB(desk.Process.Pid)
	if err != nil {
		return err
	}
	fmt.Printf("%d feeds of %d MB: %d of %d items read in %.0f s, with a peak of %d MB\n\n",
		*feedCount, feedBytes/1_000_000, documents, items**feedCount, time.Since(started).Seconds(), peak)
	if documents != items**feedCount || peak > memoryMB {
		return fmt.Errorf("the feeds were not all read within %d MB", memoryMB)
	}
	return nil
}

// peakMB returns the most memory that a process has had resident, as Linux tells it.
func peakMB(pid int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("the peak memory is known only on Linux"), err)
	}
	kibibytes, err := strconv.Atoi(string(match[1]))
	return kibibytes * 1024 / 1_000_000, err
}
