package store

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"testing"

	"github.com/citestream/citestream/internal/vital"
)

// version2Row returns a row whose observation a release has made.
func version2Row(t *testing.T) Row {
	t.Helper()
	row, err := open(t, unpack(t, "version2.db.gz")).Row(t.Context(), 1)
	check(t, err)
	return row
}

func putAndRead(t *testing.T, s *Store, row Row) Row {
	t.Helper()
	update(t, s, func(tx *Tx) { tx.PutRow(row) })
	row, err := s.Find(t.Context(), row.StreamID, row.Entity)
	check(t, err)
	return row
}

// Package batching tests the fields of the facts.
func TestEveryFieldOfAnObservationComesBack(t *testing.T) {
	row := version2Row(t)
	for _, part := range []any{&row.Observation.Candidate, &row.Observation.Past} {
		for field, value := range reflect.ValueOf(part).Elem().Fields() {
			switch number := 1 + field.Index[0]; {
			case !field.IsExported(), field.Name == "Facts", field.Name == "Time":
			case value.CanInt():
				value.SetInt(int64(number))
			case value.CanUint():
				value.SetUint(1<<63 + uint64(number))
			case value.CanFloat():
				value.SetFloat(-1 / float64(number))
			default:
				value.SetString(fmt.Sprint(field.Name, " é"))
			}
		}
	}
	if got := putAndRead(t, open(t, ""), row).Observation; !reflect.DeepEqual(got, row.Observation) {
		t.Errorf("got %+v, want %+v", got, row.Observation)
	}
}

func TestADamagedObservationIsAnError(t *testing.T) {
	s := open(t, "")
	row := putAndRead(t, s, version2Row(t))
	update(t, s, func(tx *Tx) { tx.exec("UPDATE details SET observation = substr(observation, 1, 300)") })
	if _, err := s.Row(t.Context(), row.ID); err == nil {
		t.Error("half an observation was read")
	}
}

func TestABackupHasNoKeyInAnObservation(t *testing.T) {
	s, row := open(t, ""), version2Row(t)
	row.Observation.URL = "https://news.example/story?key=MARKER0123456789"
	putAndRead(t, s, row)
	update(t, s, func(tx *Tx) { tx.SubscribeToFlags([]string{"https://news.example/feed?key=MARKER0123456789"}) })
	check(t, s.Backup(t.Context(), func(content io.Reader, _ int64) error {
		data, err := io.ReadAll(content)
		if bytes.Contains(data, []byte("MARKER")) || !bytes.Contains(data, []byte(`"https://news.example/story"`)) {
			t.Error("the backup should have the link without its key")
		}
		return err
	}))
}

func TestAStoredReadingStandsInForTheTransformer(t *testing.T) {
	const died, opened vital.Excerpt = "\x02Ada Quill\x03 dies\nShe was 90.", "\x02Ada Quill\x03 opens a fair\nShe cut a ribbon."
	s, row := open(t, ""), version2Row(t)
	read := func(excerpt vital.Excerpt) vital.Reading { return vital.Closely(excerpt, vital.Reading{}) }
	ofDied, ofOpened := read(died), read(opened)
	row.Observation.Facts.Excerpt = died
	putAndRead(t, s, row)
	// The reading ends with the chance of the last kind, which the transformer never puts at exactly 1.
	update(t, s, func(tx *Tx) {
		tx.exec("UPDATE rows SET reading = CAST(substr(reading, 1, length(reading) - 4) || x'0000803f' AS BLOB)")
	})
	_, err := s.Find(t.Context(), row.StreamID, row.Entity)
	check(t, err)
	if ofDied.Kinds[len(ofDied.Kinds)-1] = 1; read(died) != ofDied {
		t.Errorf("got %v, want the stored %v", read(died), ofDied)
	}

	row.Observation.Facts.Excerpt = opened
	update(t, s, func(tx *Tx) { tx.PutUnscored(row) })
	_, err = s.Find(t.Context(), row.StreamID, row.Entity)
	check(t, err)
	if read(opened) != ofOpened {
		t.Error("a replaced row was given the reading of its old text")
	}
}
