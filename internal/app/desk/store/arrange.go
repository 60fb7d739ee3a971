package store

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/standing"
)

// This file decides where each row is listed. It runs before every commit, for the stories and events that have changed.
//
// An entity's near-copies are one story, and one of them is its lead. Its stories of one happening are one event. Each lead
// has a box, and a head: the row under which the inbox folds it. A head is its own head. All other rows are in no box.
//
//   - A story's lead is the row with the latest verdict, or else its best row.
//   - A lead with a verdict is in that verdict's box. Only "cited" on a later report moves it on, out of To cite.
//   - A lead without a verdict follows the latest verdict in its event. If there is none, it is open, under the event's best open lead.
//   - A verdict on what is not of a lasting kind, such as a rumour, never settles what is.
//   - The best row is a recommended one, and of those the one whose source has the best standing.
//   - A barred source heads no event that has another, unless that is dismissed.
//   - Dismissing a report of an unreliable source does not settle a reliable one that arrives later.
//   - Putting a row back counts as a verdict whose box is the open one.
//   - A row without a kind is in no event, since a rumour and its confirmation could not be told apart.

// hidden is the box of the rows that are in no list.
const hidden Box = "hidden"

// rumour is the kind of a story that says only what may happen.
const rumour = "rumour"

// A group is an entity's story or event. One of the two ids is empty.
type group struct{ entity, story, event string }

// member is what arranging needs of a row.
type member struct {
	id                 int64
	story              string
	blocked, unwatched bool
	standing           standing.Standing
	caution            standing.Caution
	arrived            int64
	Scores
	Verdict
	// place is where the row is to be, and stored where it is.
	place, stored place
}

type place struct {
	lead bool
	box  Box
	head int64
}

// acted reports whether the editor has given the row a verdict, or put it back.
func (m *member) acted() bool { return m.Box() != ToReview || m.Decided > 0 }

// reaches reports whether a verdict on this row may settle another.
func (m *member) reaches(other *member) bool {
	confirms := m.Box() == Dismissed && (m.standing == standing.Unreliable || m.standing.Barred()) &&
		other.standing == standing.Reliable && other.Recommended && m.Decided > 0 && other.arrived > time.UnixMicro(m.Decided).Unix()
	return (m.Lasting || !other.Lasting) && !confirms
}

// before orders the rows that have been acted on first, the latest first, and then the others, the best first.
func before(a, b *member) int {
	return cmp.Or(trueFirst(a.acted(), b.acted()), cmp.Compare(b.Decided, a.Decided), better(a, b))
}

func better(a, b *member) int {
	return cmp.Or(trueFirst(!a.blocked, !b.blocked), trueFirst(a.Recommended, b.Recommended),
		standing.Rank(a.standing, a.caution)-standing.Rank(b.standing, b.caution),
		b.Central-a.Central, b.Relevant-a.Relevant, cmp.Compare(a.id, b.id))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// arrange sets the places of all the rows of one event.
func arrange(members []*member) {
	slices.SortFunc(members, before)
	var leads []*member
	stories, leadOf := map[string][]*member{}, map[*member]*member{}
	for _, m := range members {
		m.place = place{box: hidden}
		if m.Central+m.Relevant == 0 {
			continue // it is yet to be scored
		}
		// A report is often rewritten in a few words when its rumour is confirmed. It is then a story of its own.
		at := slices.IndexFunc(stories[m.story], func(lead *member) bool {
			return lead.reaches(m) || lead.Kind != rumour || lead.Box() == ToReview
		})
		if at >= 0 {
			leadOf[m] = stories[m.story][at]
			continue
		}
		m.place.lead, stories[m.story] = true, append(stories[m.story], m)
		if !m.unwatched && (!m.blocked || m.Box() != ToReview) {
			leads = append(leads, m)
		}
	}
	placeLeads(leads)
	for m, lead := range leadOf {
		m.place.head = lead.place.head
	}
	for _, m := range leads {
		if m.place.head == m.id && m.standing.Barred() && m.place.box != Dismissed {
			replaceHead(m, members, leadOf)
		}
	}
}

// replaceHead gives a head's place to the best of its rows whose source is not barred, if there is one.
func replaceHead(head *member, members []*member, leadOf map[*member]*member) {
	under := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.place.head != head.id })
	fit := slices.DeleteFunc(slices.Clone(under), func(m *member) bool { return m.standing.Barred() || m.blocked })
	if len(fit) == 0 {
		return
	}
	best := slices.MinFunc(fit, better)
	if lead := leadOf[best]; lead != nil {
		best.place, lead.place = lead.place, best.place
	}
	for _, m := range under {
		m.place.head = best.id
	}
}

// placeLeads gives an event's leads their boxes and heads. They are in the order of before.
func placeLeads(leads []*member) {
	var acted, open []*member
	for _, m := range leads {
		if m.acted() {
			acted = append(acted, m)
		}
		// The row itself is the last of acted, so one that was acted on always finds a row to follow.
		at := slices.IndexFunc(acted, func(other *member) bool { return other == m || other.reaches(m) && m.follows(other) })
		switch {
		case at < 0 || acted[at].Box() == ToReview:
			open = append(open, m)
		case acted[at] == m:
			m.place.box, m.place.head = m.Box(), m.id
		default:
			m.place.box, m.place.head = acted[at].place.box, acted[at].place.head
		}
	}
	if len(open) > 0 {
		head := slices.MinFunc(open, better)
		for _, m := range open {
			m.place.box, m.place.head = ToReview, head.id
		}
	}
}

// follows reports whether a row goes where a later verdict has put another report of its event.
func (m *member) follows(later *member) bool {
	own := m.Box()
	return own == ToReview || later.OnEvent && (later.Box() == own || own == Kept && later.Box() == Cited)
}

// touch runs a statement that returns entities, stories and events. Those are arranged again before the commit.
func (tx *Tx) touch(query string, args ...any) {
	tx.each(query, args, func(rows *sql.Rows) error {
		var entity, story, event string
		err := rows.Scan(&entity, &story, &event)
		tx.touchGroups(entity, story, event)
		return err
	})
}

// returningGroups ends a statement for touch.
const returningGroups = " RETURNING entity, story, event"

func (tx *Tx) touchGroups(entity, story, event string) {
	tx.touched[group{entity: entity, story: story}] = true
	if event != "" {
		tx.touched[group{entity: entity, event: event}] = true
	}
}

func (tx *Tx) arrangeTouched() {
	loaded := map[group]bool{}
	// The events come first, since loading one loads its stories too.
	for _, start := range slices.SortedFunc(maps.Keys(tx.touched), func(a, b group) int { return cmp.Compare(b.event, a.event) }) {
		members := tx.loadEvent(start, loaded)
		arrange(members)
		for _, m := range members {
			if m.place != m.stored {
				tx.exec("UPDATE OR FAIL rows SET lead = ?, box = ?, head = ? WHERE id = ?", m.place.lead, m.place.box, m.place.head, m.id)
			}
		}
	}
	clear(tx.touched)
}

// loadEvent returns the rows that are joined to a group through stories and events, unless the group has been loaded before.
func (tx *Tx) loadEvent(start group, loaded map[group]bool) []*member {
	const columns = `SELECT id, story, blocked, unwatched, central, relevant, recommended, kind, event, lasting,
		level, mark, decided, on_event, lead, box, head, standing, caution, arrived FROM rows `
	members := map[int64]*member{}
	add := func(query string, args ...any) (added []*member) {
		tx.each(columns+query, args, func(rows *sql.Rows) error {
			m := &member{}
			err := rows.Scan(&m.id, &m.story, &m.blocked, &m.unwatched, &m.Central, &m.Relevant, &m.Recommended, &m.Kind, &m.Event, &m.Lasting,
				&m.Level, &m.Mark, &m.Decided, &m.OnEvent, &m.stored.lead, &m.stored.box, &m.stored.head, &m.standing, &m.caution, &m.arrived)
			if members[m.id] == nil {
				members[m.id], added = m, append(added, m)
			}
			return err
		})
		return added
	}
	for waiting := []group{start}; len(waiting) > 0; waiting = waiting[1:] {
		g := waiting[0]
		if loaded[g] {
			continue
		}
		loaded[g] = true
		var added []*member
		if g.event == "" {
			added = add("INDEXED BY rows_story WHERE entity = ? AND story = ?", g.entity, g.story)
		} else {
			// One query reads all the event's stories whole, since an event may have hundreds.
			added = add(`INDEXED BY rows_story WHERE entity = ?1 AND story IN (
				SELECT story FROM rows INDEXED BY rows_event WHERE entity = ?1 AND event = ?2 AND kind <> '')`, g.entity, g.event)
		}
		for _, m := range added {
			loaded[group{entity: g.entity, story: m.story}] = true
			if m.Kind != "" && m.Event != "" {
				waiting = append(waiting, group{entity: g.entity, event: m.Event})
			}
		}
	}
	return slices.Collect(maps.Values(members))
}
