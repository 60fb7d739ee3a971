package stream

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"

	"github.com/citestream/citestream/internal/dates"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// Problem is a record that could not be used, with its file and line.
type Problem = input.Problem

// The orders of day, month and year.
const (
	DayFirst   = dates.DayFirst
	MonthFirst = dates.MonthFirst
	YearFirst  = dates.YearFirst
)

// Options say how to read documents. The zero value recognises each file,
// guesses nothing, and stops at the first bad record.
type Options struct {
	// OnProblem is called for each bad record. The record is skipped if it returns nil. Without it, the first is an error.
	OnProblem func(*Problem) error
	// OnFile, if not nil, is called after each file's last record, with the totals so far. An error ends the reading.
	OnFile func(Summary) error
	Format Format
	// Columns maps a field, by its JSON name, to the column or JSON key that
	// holds it, in place of the usual names.
	Columns map[string]string
	// DateOrder is needed where a date such as 03/04/2012 can be read in two ways.
	DateOrder dates.Order
	// KeepZone leaves each time in the zone in which it was written, not in UTC.
	KeepZone bool
	// Encoding is that of JSON and tables, such as "windows-1252", and of the
	// pages and feeds that declare none or wrongly declare UTF-8.
	Encoding string
	// KeyFile holds the private OpenPGP key for encrypted files.
	KeyFile string
	// Passphrase unlocks that key, if it is locked.
	Passphrase []byte
}

// Validate reports a format, field, date order or encoding that is not known.
func (o Options) Validate() error {
	if o.Format != Auto && !slices.Contains(Formats(), o.Format) {
		return fmt.Errorf("%q is not a format of documents", o.Format)
	}
	if !slices.Contains([]dates.Order{"", DayFirst, MonthFirst, YearFirst}, o.DateOrder) {
		return fmt.Errorf("%q is not a date order: use dmy, mdy or ymd", o.DateOrder)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Columns)) {
		if _, ok := usualKeys[input.FoldName(name)]; !ok || input.FoldName(o.Columns[name]) == "" {
			return fmt.Errorf("%s=%s does not map a field to a column: write it as text=Story; the fields are %s",
				name, o.Columns[name], strings.Join(ownNames(), ", "))
		}
	}
	return input.Encoding(o.Encoding).Validate()
}

// settings are Options that have been checked.
type settings struct {
	onProblem func(*Problem) error
	onFile    func(Summary) error
	format    Format
	dateOrder dates.Order
	keepZone  bool
	encoding  input.Encoding
	keyring   openpgp.EntityList
	columns   []input.Column // one for each field
	// namesText means that the user has said which column holds the text.
	namesText bool
	keys      map[string]key
}

var defaultSettings = &settings{keys: usualKeys}

func (o Options) settings() (*settings, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	s := &settings{
		onProblem: o.OnProblem, onFile: o.OnFile, format: o.Format, dateOrder: o.DateOrder,
		keepZone: o.KeepZone, encoding: input.Encoding(o.Encoding),
	}
	s.columns = columnsOf(o.Columns)
	s.keys, s.namesText = keysOf(s.columns), s.columns[fieldText].Required
	var err error
	if o.KeyFile != "" {
		s.keyring, err = readKeyring(o.KeyFile, o.Passphrase)
	}
	return s, err
}

// encodingOf returns the encoding of a page or a feed: that of the label that came with it, or else the declared one.
// Options.Encoding replaces UTF-8, since that is what a careless publisher declares.
func (s *settings) encodingOf(markup []byte, label string, usual input.Encoding) input.Encoding {
	if input.IsUTF8(markup) {
		return utf8Encoding
	}
	declared := cmp.Or(input.EncodingNamed(label), input.Declared(markup))
	if declared == "" || declared == utf8Encoding {
		return cmp.Or(s.encoding, declared, usual)
	}
	return declared
}

const utf8Encoding input.Encoding = "utf-8"
