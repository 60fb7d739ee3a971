package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/standing"
)

// Box is one of the inbox's lists. arrange.go says which one a story is in.
type Box string

// The boxes.
const (
	// ToReview has the stories without a verdict.
	ToReview Box = "open"
	// Kept has the unmarked stories that were judged Central.
	Kept  Box = "kept"
	Cited Box = "cited"
	// Dismissed has the stories that were marked as dismissed, or given any other level.
	Dismissed Box = "dismissed"
)

// Order names the column by which a list is sorted, in descending order.
type Order string

// The orders.
const (
	ByCentral     Order = "central"
	ByRelevant    Order = "relevant"
	ByTime        Order = "time"
	ByArrival     Order = "id"
	ByUncertainty Order = "uncertainty"
	// ByNovelty puts first the stories that add the most to their articles.
	ByNovelty Order = "novelty"
	// ByRandom sorts by a random number that each row gets when it is stored, so the order is repeatable.
	ByRandom Order = "lot"
)

// Cursor is a position in a list. Unlike a page number, it stays valid when earlier rows leave the list.
type Cursor struct{ Value, ID int64 }

// After returns the cursor that follows a row in a list by score or time.
func (o Order) After(row Row) Cursor {
	values := map[Order]int64{
		ByCentral: int64(row.Central), ByRelevant: int64(row.Relevant), ByNovelty: int64(row.Novelty), ByTime: row.Time.Unix(),
	}
	return Cursor{values[o], row.ID}
}

// Query selects stories. Boxes, Order and Limit are needed.
type Query struct {
	Boxes  []Box
	Entity string
	// Since is inclusive and Until exclusive. They apply to Row.Day.
	Since, Until time.Time
	// MinScore applies to the Relevant score if the order is ByRelevant, and otherwise to the Central score.
	MinScore int
	// Recommended, if set, selects the stories that are recommended, or those that are not.
	Recommended *bool
	// Events selects only the heads, and so one story of each event.
	Events bool
	// PerEntity, unless it is 0, leaves out an entity's further stories once the result has that many.
	PerEntity int
	// Except has the ids of rows to leave out.
	Except []int64
	Order  Order
	After  Cursor
	Limit  int
}

// List returns one row for each story that matches a query: the story's lead row.
func (s *Store) List(ctx context.Context, q Query) ([]Row, error) {
	var boxes []string
	for _, box := range q.Boxes {
		if !slices.Contains([]Box{ToReview, Kept, Cited, Dismissed}, box) {
			return nil, fmt.Errorf("%q is not a box", box)
		}
		boxes = append(boxes, "'"+string(box)+"'") // SQLite uses partial indexes only with literals
	}
	index, known := map[Order]string{
		ByCentral: "INDEXED BY rows_central", ByRelevant: "INDEXED BY rows_relevant", ByTime: "INDEXED BY rows_time",
		ByArrival: "NOT INDEXED", ByUncertainty: "INDEXED BY rows_uncertain", ByRandom: "INDEXED BY rows_lot",
		ByNovelty: "INDEXED BY rows_novelty",
	}[q.Order]
	if !known {
		return nil, fmt.Errorf("%q is not an order", q.Order)
	}
	where, args := "box IN ("+strings.Join(boxes, ", ")+")", []any{}
	if len(boxes) == 1 {
		where = "box = " + boxes[0]
	}
	where += " AND " + isListed
	and := func(applies bool, condition string, values ...any) {
		if applies {
			where, args = where+" AND "+condition, append(args, values...)
		}
	}
	recommended := q.Recommended != nil && *q.Recommended
	switch {
	case q.Entity != "":
		index = "INDEXED BY rows_entity"
	case recommended && q.Events:
		index = "INDEXED BY rows_recommended"
	}
	and(q.Entity != "", "entity = ?", q.Entity)
	and(!q.Since.IsZero(), "day >= ?", q.Since.Unix())
	and(!q.Until.IsZero(), "day < ?", q.Until.Unix())
	and(q.MinScore > 0 && q.Order == ByRelevant, "relevant >= ?", q.MinScore)
	and(q.MinScore > 0 && q.Order != ByRelevant, "central >= ?", q.MinScore)
	and(recommended, "recommended")
	and(q.Recommended != nil && !recommended, "NOT recommended")
	and(q.Events, "head = id")
	and(len(q.Except) > 0, "id NOT IN (SELECT value FROM json_each(?))", jsonList(q.Except))
	and(q.After.ID != 0, fmt.Sprintf("(%s, id) < (?, ?)", q.Order), q.After.Value, q.After.ID)
	selection := fmt.Sprintf("FROM rows %s WHERE %s ORDER BY %s DESC, id DESC", index, where, q.Order)
	ids := fmt.Sprintf("SELECT id %s LIMIT %d", selection, q.Limit)
	if q.PerEntity > 0 {
		spread, err := s.spreadIDs(ctx, "SELECT id, entity "+selection, args, q)
		if err != nil {
			return nil, err
		}
		ids, args = "SELECT value FROM json_each(?)", []any{jsonList(spread)}
	}
	return s.rows(ctx, fmt.Sprintf("WHERE id IN (%s) ORDER BY rows.%s DESC, id DESC", ids, q.Order), args...)
}

// spreadIDs returns the first ids that a query gives, with at most q.PerEntity for each entity.
func (s *Store) spreadIDs(ctx context.Context, query string, args []any, q Query) ([]int64, error) {
	var ids []int64
	counts, errFull := map[string]int{}, errors.New("the page is full")
	err := s.each(ctx, query, args, func(rows *sql.Rows) error {
		var id int64
		var entity string
		if err := rows.Scan(&id, &entity); err != nil {
			return err
		}
		if counts[entity]++; counts[entity] <= q.PerEntity {
			ids = append(ids, id)
		}
		if len(ids) == q.Limit {
			return errFull
		}
		return nil
	})
	if errors.Is(err, errFull) {
		err = nil
	}
	return ids, err
}

func (s *Store) rows(ctx context.Context, clauses string, args ...any) (list []Row, err error) {
	err = s.each(ctx, `SELECT id, stream_id, entity, story, time, arrived, level, held_out, mark, on_event, card, observation, reading,
		head, coalesce((SELECT box FROM rows h WHERE h.id = rows.head), ''),
		coalesce((SELECT undated FROM documents d WHERE d.stream_id = rows.stream_id), 0), decided, novelty, standing, caution,
		(SELECT record FROM provenance p WHERE p.stream_id = rows.stream_id), (SELECT fields FROM citations c WHERE c.stream_id = rows.stream_id),
		`+scoreColumns+` FROM rows CROSS JOIN details USING (id) `+clauses, args, func(rows *sql.Rows) error {
		var r Row
		var reading []byte
		err := rows.Scan(append([]any{
			&r.ID, &r.StreamID, &r.Entity, &r.Story, seconds{&r.Time}, seconds{&r.Arrived}, &r.Level, &r.HeldOut, &r.Mark, &r.OnEvent,
			decoded{&r.Card}, unpacked{&r.Observation}, &reading, &r.Head, &r.Placed, &r.Undated, &r.Decided, &r.Novelty,
			&r.Standing, &r.Caution, decoded{&r.Provenance}, decoded{&r.Corrected},
		}, r.fields()...)...)
		rememberReading(r, reading)
		list = append(list, r)
		return err
	})
	return list, err
}

// Row returns the row with that id.
func (s *Store) Row(ctx context.Context, id int64) (Row, error) {
	return first(s.rows(ctx, "WHERE id = ?", id))
}

// Find returns the row of a document and an entity.
func (s *Store) Find(ctx context.Context, streamID, entity string) (Row, error) {
	return first(s.rows(ctx, "WHERE stream_id = ? AND entity = ?", streamID, entity))
}

func first(rows []Row, err error) (Row, error) {
	if err != nil {
		return Row{}, err
	}
	if len(rows) == 0 {
		return Row{}, ErrNotFound
	}
	return rows[0], nil
}

// Judged returns the rows that have a level, in order of time.
func (s *Store) Judged(ctx context.Context) ([]Row, error) {
	return s.rows(ctx, "WHERE level IS NOT NULL ORDER BY time, stream_id, entity")
}

// Stale returns up to limit rows, before an id and the latest first, that were not scored by the models that
// scoredBy names. If entity is not empty, they are that entity's.
func (s *Store) Stale(ctx context.Context, scoredBy, entity string, before int64, limit int) ([]Row, error) {
	from := "rows NOT INDEXED WHERE ?4 = ''"
	if entity != "" {
		from = "rows INDEXED BY rows_by_id WHERE entity = ?4"
	}
	return s.rows(ctx, `WHERE id IN (SELECT id FROM `+from+` AND id < ?1 AND scored_by <> ?2 AND NOT unwatched ORDER BY id DESC LIMIT ?3)
		ORDER BY id DESC`, before, scoredBy, limit, entity)
}

// Report is another row of the same event.
type Report struct {
	ID   int64
	Day  time.Time
	Kind string
	// Repeat means that it is of the same story too, such as a copy on another site.
	Repeat   bool
	Standing standing.Standing
	Caution  standing.Caution
	Card
}

// Reports are the other rows that are listed together with a row.
type Reports struct {
	// First has the repeats first, and then the best of the others.
	First []Report
	// Count is the number of all, and Repeats that of the repeats among them.
	Count, Repeats int
}

// BetterCopy returns the near-copy whose source is the best, if that is better than the row's own, and otherwise nil. It does not
// lead the event if its score is below the cutoff, but it is the one to cite.
func (r Reports) BetterCopy(of Row) (best *Report) {
	rank := standing.Rank(of.Standing, of.Caution)
	for i, report := range r.First {
		if other := standing.Rank(report.Standing, report.Caution); report.Repeat && report.Kind != rumour && other < rank {
			best, rank = &r.First[i], other
		}
	}
	return best
}

// Reports returns a row's other reports. It reads up to maxRepeats of the repeats, and about maxOthers of the others.
func (s *Store) Reports(ctx context.Context, row Row, maxRepeats, maxOthers int) (reports Reports, err error) {
	err = s.each(ctx, `WITH others AS MATERIALIZED (
			SELECT id, central, story = ?2 AS repeat `+underHead+`?4 AND id <> ?3 AND NOT blocked
			UNION ALL SELECT id, central, 1 FROM rows INDEXED BY rows_story
			WHERE entity = ?1 AND story = ?2 AND id <> ?3 AND NOT blocked AND (head <> ?4 OR head = 0))
		SELECT id, day, kind, repeat, standing, caution, card, (SELECT count(*) FROM others), (SELECT sum(repeat) FROM others)
		FROM (SELECT * FROM others ORDER BY repeat DESC, central DESC, id LIMIT ?6 + min(?5, (SELECT total(repeat) FROM others))) first
		CROSS JOIN rows USING (id) CROSS JOIN details USING (id) ORDER BY repeat DESC, first.central DESC, id`,
		[]any{row.Entity, row.Story, row.ID, row.Head, maxRepeats, maxOthers}, func(rows *sql.Rows) error {
			var r Report
			err := rows.Scan(&r.ID, seconds{&r.Day}, &r.Kind, &r.Repeat, &r.Standing, &r.Caution, decoded{&r.Card}, &reports.Count, &reports.Repeats)
			reports.First = append(reports.First, r)
			return err
		})
	return reports, err
}

// Sibling is the row that another watched entity has for the same document.
type Sibling struct {
	ID     int64
	Entity string
	// Relevant is the row's Central+Relevant score.
	Relevant int
}

// Siblings returns a row's siblings, in the order of their entities.
func (s *Store) Siblings(ctx context.Context, row Row) (list []Sibling, err error) {
	err = s.each(ctx, "SELECT id, entity, relevant FROM rows WHERE stream_id = ? AND id <> ? AND NOT unwatched ORDER BY entity",
		[]any{row.StreamID, row.ID}, func(rows *sql.Rows) error {
			var sibling Sibling
			err := rows.Scan(&sibling.ID, &sibling.Entity, &sibling.Relevant)
			list = append(list, sibling)
			return err
		})
	return list, err
}

// Tally counts an entity's stories in a box, its events there, and the recommended ones among those.
type Tally struct {
	Entity                       string
	Box                          Box
	Stories, Events, Recommended int
}

// Totals are counts of the whole store.
type Totals struct {
	Judged  int `json:"judged"`
	HeldOut int `json:"held_out"`
	// Latest is the highest id of a story to review. It grows when one arrives.
	Latest int64 `json:"latest"`
	// LatestRecommended is the same for the heads of recommended events.
	LatestRecommended int64 `json:"latest_recommended"`
}

// Totals returns the counts.
func (s *Store) Totals(ctx context.Context) (t Totals, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(held_out), 0),
		coalesce((SELECT id FROM rows NOT INDEXED WHERE box = 'open' ORDER BY id DESC LIMIT 1), 0),
		(SELECT coalesce(max(id), 0) FROM rows INDEXED BY rows_newest WHERE box = 'open' AND recommended AND head = id)
		FROM rows WHERE level IS NOT NULL`).Scan(&t.Judged, &t.HeldOut, &t.Latest, &t.LatestRecommended)
	return t, err
}
