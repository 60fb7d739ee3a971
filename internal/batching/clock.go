package batching

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/corpus/hours"
	"github.com/citestream/citestream/stream"
)

const (
	// If the stream's time jumps ahead by more than strayGap and then returns, the documents in between are
	// strays: their dates are wrong.
	strayGap = 24 * time.Hour
	// maxStrays is the most consecutive documents that can be strays. A jump that lasts longer is accepted as
	// real.
	maxStrays = 16
	// The first warningsShown late or stray documents are logged. After that, one is logged in each
	// warningInterval.
	warningsShown   = 10
	warningInterval = time.Minute
)

// Clock decides where batches end in a sequence of documents.
//
// The clock moves forward to the latest hour that it has seen. If a few documents move it more than a day
// ahead, and as many then arrive that are more than a day behind it, the few were misdated strays and the
// clock moves back. Without that, one wrong date would keep the current batch open for ever.
type Clock struct {
	hourly, started bool
	hour            time.Time
	// trusted is the latest hour that was confirmed by more than maxStrays documents. The clock never moves
	// back past it.
	trusted time.Time
	// ahead counts the documents since the last jump whose time agrees with the jump. behind counts the
	// latest consecutive documents whose time does not.
	ahead, behind int
	strays        int

	warnings    int
	nextWarning time.Time
}

// Clock returns a Clock for the documents in paths. The empty Batching is BatchAuto.
func (b Batching) Clock(paths []string) *Clock {
	return &Clock{hourly: b == BatchHour || b != BatchAll && hours.Hold(paths)}
}

// Tick takes the next document. It reports whether a batch closes
// before that document, and whether the document is late: older than a batch
// that has closed. A late one belongs to the open batch.
func (c *Clock) Tick(doc *stream.Document) (closes, late bool) {
	if !c.hourly {
		return false, false
	}
	// A document's hour folder takes precedence over its time. A misdated document then cannot move the end
	// of a batch, and a selection made by corpus.Select has the same batches as the whole input.
	hour := doc.Folder
	if hour.IsZero() {
		hour = doc.Time.Truncate(time.Hour)
		c.checkJump(hour)
	}
	closes = c.started && hour.After(c.hour)
	if closes || !c.started {
		c.hour, c.started = hour, true
	}
	return closes, doc.Time.Before(c.hour)
}

// checkJump sets the clock back if a document of that hour shows that the last jump was wrong.
func (c *Clock) checkJump(hour time.Time) {
	switch {
	case !c.started || hour.Sub(c.hour) > strayGap:
		c.ahead, c.behind = 1, 0
	case c.hour.Sub(hour) <= strayGap:
		c.ahead, c.behind = c.ahead+1, 0
	case c.ahead <= maxStrays && c.trusted.Sub(hour) <= strayGap:
		c.behind++
		if c.behind >= c.ahead {
			c.strays += c.ahead
			c.hour, c.ahead, c.behind = hour, c.behind, 0
			if hour.Before(c.trusted) {
				c.hour = c.trusted
			}
		}
	}
	if c.ahead > maxStrays && hour.After(c.trusted) {
		c.trusted = hour
	}
}

// Count calls Tick, adds late and stray documents to counts, and logs them at once.
func (c *Clock) Count(ctx context.Context, doc *stream.Document, counts *Counts) (closes bool) {
	before, strays := c.hour, c.strays
	closes, late := c.Tick(doc)
	if c.strays > strays {
		counts.Stray += c.strays - strays
		c.warn(ctx).Time("stray_hour", before).Time("stream_hour", c.hour).Int("stray", counts.Stray).
			Msg("a stray time was far ahead of the stream, whose batches go on from its own hour")
	}
	if late {
		counts.Late++
		c.warn(ctx).Str("stream_id", doc.StreamID).Time("document_time", doc.Time).Time("stream_hour", c.hour).Int("late", counts.Late).
			Msg("a late document is scored with the open batch")
	}
	return closes
}

// warn starts a warning, subject to the rate limit. Over the limit it returns nil, on which zerolog's methods
// do nothing.
func (c *Clock) warn(ctx context.Context) *zerolog.Event {
	c.warnings++
	if c.warnings > warningsShown && time.Now().Before(c.nextWarning) {
		return nil
	}
	c.nextWarning = time.Now().Add(warningInterval)
	return zerolog.Ctx(ctx).Warn()
}
