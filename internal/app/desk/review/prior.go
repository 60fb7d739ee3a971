package review

import (
	"context"
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// priorVerdicts are the verdicts that the database held before a run was loaded.
type priorVerdicts struct {
	// list starts with the verdicts that were already set aside, which aside counts. The others are on rows.
	list  []store.Shelved
	aside int
	// waiting maps each stream id and entity that the run has not yet shown to its index in list.
	waiting map[[2]string]int
	// restored are the verdicts that were set aside and have a row again.
	restored []store.Shelved
}

func (r *Finished) priorVerdicts(ctx context.Context) (*priorVerdicts, error) {
	list, err := r.Store.Shelved(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := r.Store.Decided(ctx)
	if err != nil {
		return nil, err
	}
	v := &priorVerdicts{list: list, aside: len(list), waiting: map[[2]string]int{}}
	now := time.Now().UTC()
	for _, row := range rows {
		v.list = append(v.list, store.Shelved{
			StreamID: row.StreamID, Entity: row.Entity, Name: r.Roster().Name(row.Entity), Title: row.Title,
			Verdict: row.Verdict, SetAside: now,
		})
	}
	for i, verdict := range v.list {
		v.waiting[[2]string{verdict.StreamID, verdict.Entity}] = i
	}
	return v, nil
}

// match records that the run has a pair. A verdict that was set aside is restored only if the pair has a row.
func (v *priorVerdicts) match(pair [2]string, hasRow bool) {
	i, waits := v.waiting[pair]
	if !waits || i < v.aside && !hasRow {
		return
	}
	if i < v.aside {
		v.restored = append(v.restored, v.list[i])
	}
	delete(v.waiting, pair)
}

// unmatched returns the verdicts to set aside. A verdict on a row is left there if stays accepts its entity.
func (v *priorVerdicts) unmatched(stays func(entity string) bool) (list []store.Shelved) {
	for i, verdict := range v.list {
		_, waits := v.waiting[[2]string{verdict.StreamID, verdict.Entity}]
		if waits && (i < v.aside || !stays(verdict.Entity)) {
			list = append(list, verdict)
		}
	}
	return list
}
