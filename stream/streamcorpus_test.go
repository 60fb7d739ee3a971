package stream_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

var noon = time.Date(2012, 3, 4, 12, 0, 0, 0, time.UTC)

func writeChunk(t *testing.T, items ...testbed.Item) string {
	t.Helper()
	return testbed.WriteFile(t, "chunk", string(testbed.Chunk(testbed.V030, items...)))
}

func texts(docs []stream.Document) string {
	var all []string
	for _, doc := range docs {
		all = append(all, doc.Text)
	}
	return strings.Join(all, "|")
}

func TestRealChunksAgreeWithApacheThrift(t *testing.T) {
	data, err := os.ReadFile(testbed.Shared(t, "streamcorpus/expected.json"))
	check(t, err)
	var expected map[string]struct {
		Items    int
		Distinct int    `json:"distinct_stream_ids"`
		Clean    int    `json:"with_clean_text"`
		RawOnly  int    `json:"with_raw_only"`
		First    string `json:"first_stream_id"`
		Last     string `json:"last_stream_id"`
	}
	check(t, json.Unmarshal(data, &expected))
	phrases := map[string]string{
		"john-smith-197-v0_3_0.sc": "enjoying a renaissance in Britain", "news-15-v0_2_0.sc.xz": "all-girls band",
		"social-500-v0_2_0.sc.xz": "Neue Yopi Produkte", "social-v0_1_0.sc.xz": "Olha só que quarto",
		"weblog-100-v0_3_0.sc.xz": "Post a Project Today", "weblog-500-v0_2_0.sc.xz": "Hari pertama di tahun baru",
	}
	for name, phrase := range phrases {
		path, want := testbed.Shared(t, "streamcorpus/"+name), expected[name]
		ids, clean, rawOnly := stream.ChunkItems(t, path)
		distinct := map[string]bool{}
		for _, id := range ids {
			distinct[id] = true
		}
		if got := fmt.Sprint(len(ids), len(distinct), clean, rawOnly, []string{ids[0], ids[len(ids)-1]}); got !=
			fmt.Sprint(want.Items, want.Distinct, want.Clean, want.RawOnly, []string{want.First, want.Last}) {
			t.Errorf("%s: got %s, want %v", name, got, want)
		}
		if name == "social-v0_1_0.sc.xz" {
			want.RawOnly-- // that one is a lone <img>
		}
		var docs []stream.Document
		withText := 0
		summary, err := stream.Read(t.Context(), []string{path}, stream.Options{}, func(doc *stream.Document) error {
			docs = append(docs, *doc)
			if doc.Text != "" {
				withText++
			}
			if !strings.HasPrefix(doc.StreamID, fmt.Sprint(doc.Time.Unix(), "-")) {
				t.Errorf("%s: %+v", name, doc)
			}
			return nil
		})
		if err != nil || summary.Documents+summary.NotText != want.Items || withText != want.Clean+want.RawOnly ||
			!strings.Contains(docs[0].Text, phrase) {
			t.Errorf("%s: %+v, %d with text, %v", name, summary, withText, err)
		}
	}
}

func TestChunksOfEachVersion(t *testing.T) {
	items := []testbed.Item{
		{Time: noon, URL: "http://a/", Source: "news", Title: "One", Text: "  Ada    wrote \n \n\n it. ", Raw: "<p>other"},
		{Time: noon, URL: "http://b/\xe9", Raw: "<nav>Bob</nav><p>\xcf\xf0\xe8\xe2\xe5\xf2</p>", Encoding: "windows-1251"},
		{Time: noon, URL: "http://c/", Raw: "%PDF-1.4 \x00"},
		{Time: noon, URL: "http://d/"},
	}
	want := []stream.Document{
		{StreamID: items[0].ID(), Time: noon, Folder: noon, URL: "http://a/", Source: "news", Title: "One", Text: "Ada wrote\n\nit."},
		{StreamID: items[1].ID(), Time: noon, Folder: noon, URL: "http://b/%E9", Text: "Привет"},
	}
	for _, version := range []testbed.ChunkVersion{testbed.V010, testbed.V020, testbed.V030} {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteCorpus(t, version, nil, items))
		wantProblems(t, problems)
		wantDocuments(t, docs, want...)
	}
}

func TestHourFoldersComeInTimeOrder(t *testing.T) {
	items := sixHours()
	root := t.TempDir()
	check(t, os.Symlink(testbed.WriteCorpus(t, testbed.V020, nil, items[4:8]), filepath.Join(root, "a")))
	check(t, os.Symlink(testbed.WriteCorpus(t, testbed.V020, nil, append(items[:4:4], items[8:]...)), filepath.Join(root, "b")))
	check(t, os.Symlink(root, filepath.Join(root, "loop")))
	wantTexts(t, root, "Ada0|Bob0|Ada1|Bob1|Ada2|Bob2|Ada3|Bob3|Ada4|Bob4|Ada5|Bob5")
}

func TestACutChunkYieldsItsWholeItems(t *testing.T) {
	items := sixHours()
	chunk, whole := testbed.Chunk(testbed.V030, items[:2]...), len(testbed.Chunk(testbed.V030, items[0]))
	next := writeChunk(t, items[2])
	for size := whole + 1; size < len(chunk); size++ {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "cut", string(chunk[:size])), next)
		wantProblems(t, problems, "cut:2: file cut short")
		if texts(docs) != "Ada0|Ada1" {
			t.Fatalf("cut at %d: %q", size, texts(docs))
		}
	}
}

func TestACutCompressedChunkYieldsItsWholeItems(t *testing.T) {
	path := testbed.Shared(t, "streamcorpus/news-15-v0_2_0.sc.xz")
	all, _ := readAll(t, stream.Options{}, path)
	compressed, err := os.ReadFile(path)
	check(t, err)
	key := testbed.NewKey(t, "")
	for _, data := range [][]byte{compressed, key.Encrypt(t, compressed)} {
		docs, problems := readAll(t, stream.Options{KeyFile: key.File}, testbed.WriteFile(t, "cut", string(data[:len(data)*2/3])))
		wantProblems(t, problems, "file cut short")
		if len(docs) < len(all)/3 {
			t.Fatalf("%d of %d documents", len(docs), len(all))
		}
		wantDocuments(t, docs, all[:len(docs)]...)
	}
}

func TestThriftLimits(t *testing.T) {
	const start = "\x08\x00\x01\x00\x00\x00\x01"
	huge := testbed.Item{Time: noon, Text: strings.Repeat("x", stream.MaxDocumentBytes+1)}
	hugeRaw := testbed.Item{Time: noon, Text: "clean", Raw: huge.Text}
	for want, chunk := range map[string]string{
		"Thrift length of 2147483647": start + "\x0b\x00\x03\x7f\xff\xff\xff",
		"Thrift length of 4294967295": start + "\x0f\x00\x20\x0c\xff\xff\xff\xff",
		"cut short":                   start + "\x0f\x00\x20\x0c\x3f\xff\xff\xff",
		"nest deeper":                 start + strings.Repeat("\x0c\x00\x20", 1000),
		"not a Thrift type":           start + "\x0f\x00\x20\x00\x3f\xff\xff\xff",
		"2: document too large":       string(testbed.Chunk(testbed.V030, huge)),
	} {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "chunk", string(testbed.Chunk(testbed.V030, hugeRaw))+chunk))
		wantProblems(t, problems, want)
		if texts(docs) != "clean" {
			t.Errorf("%s: %d documents", want, len(docs))
		}
	}
}

func TestAKeyWithoutSubkeysDecrypts(t *testing.T) {
	key := testbed.NewOldKey(t)
	docs, problems := readAll(t, stream.Options{KeyFile: key.File}, testbed.WriteCorpus(t, testbed.V010, key, sixHours()[:3]))
	wantProblems(t, problems)
	if texts(docs) != "Ada0|Bob0|Ada1" {
		t.Errorf("got %q", texts(docs))
	}
}

func TestEncryptedChunks(t *testing.T) {
	key := testbed.NewKey(t, "secret")
	corpus := testbed.WriteCorpus(t, testbed.V030, key, sixHours()[:3])
	right := stream.Options{KeyFile: key.File, Passphrase: []byte("secret")}
	docs, problems := readAll(t, right, corpus)
	wantProblems(t, problems)
	if texts(docs) != "Ada0|Bob0|Ada1" {
		t.Errorf("got %q", texts(docs))
	}
	for want, opts := range map[string]stream.Options{
		"with --gpg-key":        {},
		"for another key":       {KeyFile: testbed.NewKey(t, "").File},
		"--gpg-passphrase-file": {KeyFile: key.File},
		"not an OpenPGP key":    {KeyFile: testbed.WriteFile(t, "key", "hello")},
	} {
		wantStop(t, opts, corpus, want)
	}
	altered := key.Encrypt(t, testbed.Chunk(testbed.V030, testbed.Item{Time: noon, Text: "Ada"}))
	altered[len(altered)-3] ^= 1
	_, problems = readAll(t, right, testbed.WriteFile(t, "altered", string(altered)))
	wantProblems(t, problems, "integrity check")
}

// sixHours has two items an hour, of which the first is about Ada.
func sixHours() (items []testbed.Item) {
	for i := range 12 {
		items = append(items, testbed.Item{
			Time: noon.Add(time.Duration(i) * 30 * time.Minute), URL: fmt.Sprint("u", i), Text: fmt.Sprint([]string{"Ada", "Bob"}[i%2], i/2),
		})
	}
	return items
}
func wantTexts(t *testing.T, path, want string) {
	t.Helper()
	docs, problems := readAll(t, stream.Options{}, path)
	wantProblems(t, problems)
	if texts(docs) != want {
		t.Errorf("got %q, want %q", texts(docs), want)
	}
}
