package stream

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/citestream/citestream/internal/dates"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// checkSound requires what Document promises, and that it survives its own
// JSON unchanged, on which hour folders and Kafka rely.
func checkSound(t *testing.T, doc *Document) {
	t.Helper()
	line := doc.AppendJSON(nil)
	if _, ok := streamIDSeconds(doc.StreamID); !ok || !utf8.Valid(line) || doc.Title+doc.Text == "" || doc.Time.Location() != time.UTC {
		t.Fatalf("unsound: %+v", doc)
	}
	if again, err := (Options{}).DecodeJSON(line); err != nil || *again != *doc {
		t.Fatalf("%#v came back as %#v, %v", doc, again, err)
	}
}

// fuzzFormat works on one goroutine, so that coverage depends on the input alone.
func fuzzFormat(f *testing.F, format Format, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	settings, err := Options{Format: format, DateOrder: DayFirst}.settings()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, file string) {
		room := len(file)/100 + 10
		s := &fileReader{
			saved:    time.Unix(1e9, 0),
			settings: settings, ctx: context.Background(), room: semaphore.NewWeighted(1 << 60),
			jobs: make(chan *recordGroup, room), groups: make(chan *recordGroup, room),
		}
		if strings.HasPrefix(file, "\x1f\x8b") || strings.HasPrefix(file, "BZh") || strings.HasPrefix(file, "\x28\xb5") {
			t.Skip("a compressed file may hold more batches than there is room for")
		}
		_ = s.unpack(strings.NewReader(file))
		s.flush()
		close(s.groups)
		decoder := newDecoder(settings)
		for b := range s.groups {
			decodeGroup(s.ctx, decoder, b, func(doc *Document) bool {
				checkSound(t, doc)
				return true
			})
		}
	})
}

const (
	seedJSON = `{"id": 1, "time": "4/3/2012 1:00", "title": "e\u0301\ud800", "content": ["a\r\n", null], "x": {"y": [1e3]}}`
	seedCSV  = "title\nDate;Time;Body\n2012-03-04;12:00;\"a\"\"\nb\"\n"
	seedFeed = `<?xml version="1.0" encoding="latin1"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/a"/><title>` + "\xe9" +
		`</title><content type="html">&lt;p>a</content><updated>2012-03-04T12:00:00Z</updated></entry><entry>`
	seedWARC = "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2012-03-04T12:00:00Z\r\n" +
		"Content-Type: application/http\r\nContent-Length: 58\r\n\r\n" +
		"HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<p>a\r\n0\r\n\r\n\r\n"
)

func seedChunk(version testbed.ChunkVersion) string {
	return string(testbed.Chunk(version, testbed.Item{Time: time.Unix(1e9, 0), URL: "u", Title: "t", Text: "a  b"},
		testbed.Item{Time: time.Unix(1e9, 0), Raw: "<p>\xe9", Encoding: "latin1"}))
}

func FuzzRecognise(f *testing.F) {
	fuzzFormat(f, Auto, seedJSON, "["+seedJSON+"]", seedCSV, seedFeed, seedWARC, seedChunk(testbed.V010), "\xff\xfe{\x00}\x00")
}
func FuzzJSONLines(f *testing.F) { fuzzFormat(f, JSONLines, seedJSON+"\n"+seedJSON) }
func FuzzJSONArray(f *testing.F) { fuzzFormat(f, JSON, "["+seedJSON+",\n1, \"]\"]"+seedJSON) }
func FuzzCSV(f *testing.F)       { fuzzFormat(f, CSV, seedCSV) }

func FuzzWARC(f *testing.F) {
	const converted = "WARC/1.1\nWARC-Type: conversion\nWARC-Date: 2012-03-04T12:00:00Z\nWARC-Target-URI: <http://a/\xe9>\n" +
		"Content-Type: text/plain\nContent-Length: 6\n\na\nb c\n\n"
	fuzzFormat(f, WARC, seedWARC+seedWARC, converted, strings.Replace(seedWARC, "Transfer-Encoding: chunked", "Content-Encoding:  deflate", 1))
}

func FuzzFeed(f *testing.F) {
	fuzzFormat(f, Feed, seedFeed, "<rss><channel><item><title>a</title><dc:creator>b</dc:creator></item></channel></rss>")
}

// FuzzStreamCorpus covers the Thrift reader.
func FuzzStreamCorpus(f *testing.F) {
	fuzzFormat(f, StreamCorpus, seedChunk(testbed.V010), seedChunk(testbed.V030),
		"\x08\x00\x01\x00\x00\x00\x01\x0f\x00\x20\x0c\x00\x00\x00\x01\x02\x00\x01\x01\x00\x00")
}

func FuzzPage(f *testing.F) {
	f.Add(`<meta charset=koi8-r><title>a | b</title><nav>c</nav><table><td><b>` + "\xe4" +
		`<p class=byline>e</table><noscript><img src=x></noscript>`)
	f.Add(`<html lang=de><title>a b c</title><script type=ld+json>{"@graph":[{"@type":"Article","author":{"@id":"#a"}}]}</script>` +
		`<article><h1>a b c</h1><p>Von <a href=/by/a rel=author>A B</a> 4.3.2024<div class=post-body><p>` + strings.Repeat("word ", 32) +
		`<div><img><b class=tooltip>x</b></div><blockquote>y</blockquote><p>Mehr: <a href=a>d e f g</a></div><h2>Comments</h2><article>z`)
	f.Fuzz(func(t *testing.T, page string) {
		if doc, _, err := ParseArticle([]byte(page), "", "http://a/", time.Unix(1e9, 0)); err == nil {
			checkSound(t, doc)
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{
		"Tue, 24 Mar 1987 07:00:00 PST", "3/24/1987 3:00 PM", "543596400000", "March 4th, 2012", "2012-03-04T12:00+01",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if when, err := dates.Parse([]byte(text), MonthFirst); err == nil {
			doc := &Document{Time: when.UTC(), Text: "x"}
			doc.StreamID = doc.MakeStreamID()
			checkSound(t, doc)
		}
	})
}
