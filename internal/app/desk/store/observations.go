package store

// This file stores a row's observation, and the transformer's reading of it.

import (
	"bytes"
	"fmt"
	"math"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/spill"
	"github.com/citestream/citestream/internal/vital"
)

// packedMark starts a packed observation, which is half the size of its JSON and is read many times as fast. Database versions
// 1 and 2 kept JSON, which is still read. Once the format is released, a change to what is packed needs another mark.
const packedMark = "\x01"

type packedObservation filter.Observation

// Pack implements spill.Packer. A test fails if it leaves out a field.
func (o *packedObservation) Pack(p *spill.Packet) {
	past := &o.Past
	for _, text := range [...]*string{
		&o.Entity, &o.StreamID, &o.DocumentID, &o.Title, &o.URL, &o.Source, &o.Author, &o.Publisher, &o.Language, &past.Story, &past.Event,
	} {
		spill.Text(p, text)
	}
	for _, count := range [...]*int{&past.Earlier, &past.LastDay, &past.Background} {
		spill.Int(p, count)
	}
	for _, number := range [...]*float64{&past.Hours, &past.Likeness, &past.StoryHours, &past.Resemblance} {
		bits := math.Float64bits(*number)
		if spill.Int(p, &bits); bits != math.Float64bits(*number) { // only reading may write to the observation
			*number = math.Float64frombits(bits)
		}
	}
	p.Time(&o.Time)
	spill.Int(p, &o.Digest)
	o.Facts.Pack(p)
}

// packObservation returns the value of an observation's column.
func packObservation(o *filter.Observation) any {
	const usualBytes = 4096
	if o == nil {
		return nil
	}
	return spill.Marshal(append(make([]byte, 0, usualBytes), packedMark...), (*packedObservation)(o))
}

// unpacked scans an observation's column. NULL leaves the pointer unchanged.
type unpacked struct{ into **filter.Observation }

func (u unpacked) Scan(column any) error {
	data, _ := column.([]byte)
	data, isPacked := bytes.CutPrefix(data, []byte(packedMark))
	if !isPacked {
		return decoded{u.into}.Scan(column)
	}
	*u.into = &filter.Observation{}
	if err := spill.Unmarshal(data, (*packedObservation)(*u.into)); err != nil {
		return fmt.Errorf("a stored observation: %w", err)
	}
	return (*u.into).Facts.Check()
}

// readingOf returns the transformer's reading of a row that has just been scored, or nil if scoring needed none. Reading takes
// a hundred times as long as the rest of a score, so it is stored with the row, and is never done again.
func readingOf(row Row) any {
	if row.Observation != nil {
		if reading := vital.Recall(row.Observation.Facts.Excerpt); reading != nil {
			return reading
		}
	}
	return nil
}

// rememberReading spares the transformer the reading of a row that may now be scored or explained.
func rememberReading(row Row, reading []byte) {
	if row.Observation != nil && reading != nil {
		vital.Remember(row.Observation.Facts.Excerpt, reading)
	}
}
