package wiki

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file follows pages that have moved. A move usually leaves a redirect, but the old title may go to another subject.

// fetchWanted returns the page of each of the wanted titles, or the page that had the title before.
func (s site) fetchWanted(ctx context.Context, wanted []Wanted) ([]page, error) {
	var titles []string
	for _, w := range wanted {
		titles = append(titles, w.Title)
	}
	found, err := s.fetch(ctx, distinct(titles))
	if err != nil {
		return nil, err
	}
	pages := make([]page, len(wanted))
	var strayed []string
	for i, w := range wanted {
		pages[i] = found[w.Title]
		if w.ID != 0 && pages[i].ID != w.ID {
			strayed = append(strayed, strconv.FormatInt(w.ID, 10))
		}
	}
	if s.config.AsOf.IsZero() {
		err = s.followIDs(ctx, wanted, pages, strayed)
	} else {
		err = s.followLog(ctx, wanted, pages)
	}
	for i, w := range wanted {
		pages[i].asked = spaced(w.Title)
	}
	return pages, err
}

// followIDs replaces the pages whose ids are not the wanted ones. It leaves one if the wanted page has been deleted.
func (s site) followIDs(ctx context.Context, wanted []Wanted, pages []page, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	titles := map[int64]string{}
	for batch := range slices.Chunk(ids, maxBatch) {
		reply, err := s.query(ctx, url.Values{"action": {"query"}, "pageids": {strings.Join(batch, "|")}})
		if err != nil {
			return err
		}
		for _, p := range reply.Query.Pages {
			if !p.Missing && p.Title != "" && p.NS == 0 {
				titles[p.PageID] = p.Title
			}
		}
	}
	found, err := s.fetch(ctx, slices.Sorted(maps.Values(titles)))
	for i, w := range wanted {
		if title, exists := titles[w.ID]; exists && pages[i].ID != w.ID && found[title].Title != pages[i].Title {
			pages[i] = found[title]
			pages[i].Warning = fmt.Sprintf("the article has moved from %q to %q, and was followed", w.Title, title)
		}
	}
	return err
}

// followLog replaces the pages whose titles belonged to another page at Config.AsOf, as the wiki's log of moves shows.
func (s site) followLog(ctx context.Context, wanted []Wanted, pages []page) error {
	const mostMoves = 10
	for i, w := range wanted {
		title, since := w.Title, s.config.AsOf
		for range mostMoves {
			reply, err := s.query(ctx, url.Values{
				"action": {"query"}, "list": {"logevents"}, "letype": {"move"}, "letitle": {title}, "ledir": {"newer"}, "lelimit": {"1"},
				"lestart": {since.UTC().Format(time.RFC3339)}, "leprop": {"details|timestamp"},
			})
			if err != nil {
				return err
			}
			moves := reply.Query.LogEvents
			if len(moves) == 0 || moves[0].Params.Target == "" || moves[0].Params.Target == w.Title {
				if len(moves) > 0 {
					title = w.Title // it was moved back
				}
				break
			}
			title, since = moves[0].Params.Target, moves[0].Timestamp
		}
		if title == w.Title {
			continue
		}
		found, err := s.lookUp(ctx, []string{title}, withoutText)
		if err != nil {
			return err
		}
		then, err := s.fetchPast(ctx, w.Title, title, found[title])
		if err != nil {
			return err
		}
		if then.Absent == "" {
			then.Warning = cmp.Or(then.Warning, fmt.Sprintf("the article has since moved from %q to %q, and was followed", w.Title, title))
			pages[i] = then
		}
	}
	return nil
}
