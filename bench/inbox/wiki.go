package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/watch"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	titleCount, requestGoal = 200, 20
	// redirectsEach is high enough that the wiki must split its replies, each of which lists at most 500 redirects.
	redirectsEach = 12
	editedCount   = 10
)

// countWikiRequests adds a list of titles to an empty desk, and refreshes them after a few were edited.
func countWikiRequests(ctx context.Context) error {
	site := wikitest.New()
	var titles []string
	for i := range titleCount {
		titles = append(titles, name(i))
		site.Edit(wikitest.Revision{Title: name(i), Wikitext: desktest.Story(i, name(i), true).Text})
		for j := range redirectsEach {
			site.Edit(wikitest.Revision{Title: fmt.Sprint(name(i), " ", j), Wikitext: "#REDIRECT [[" + name(i) + "]]"})
		}
	}
	server := httptest.NewServer(site)
	defer server.Close()
	dir, err := os.MkdirTemp("", "inbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	config := watch.Config{
		Path: filepath.Join(dir, "desk.db"), Feeds: feeds.Config{Interval: time.Hour}, Keep: time.Hour,
		Wiki: &wiki.Config{API: server.URL, CacheDir: dir}, ProfileLifetime: time.Hour, RefreshProfiles: true,
	}
	config.Base, err = desk.LoadModels(nil)
	if err != nil {
		return err
	}
	if err := addTitles(ctx, config, titles); err != nil {
		return err
	}
	added, texts := site.Requests(), site.Texts()
	for i := range editedCount {
		site.Edit(wikitest.Revision{Title: name(i * titleCount / editedCount), Wikitext: "It has closed."})
	}
	if err := refresh(ctx, config); err != nil {
		return err
	}
	refreshed := site.Requests() - added
	fmt.Printf("%d titles with %d redirects each: %d wiki requests for %d texts\n", titleCount, redirectsEach, added, texts)
	fmt.Printf("their refresh after %d edits: %d requests for %d texts\n\n", editedCount, refreshed, site.Texts()-texts)
	if max(added, refreshed) > requestGoal {
		return fmt.Errorf("%d titles took more than %d wiki requests", titleCount, requestGoal)
	}
	return nil
}

func addTitles(ctx context.Context, config watch.Config, titles []string) error {
	d, err := watch.Open(ctx, config)
	if err != nil {
		return err
	}
	defer d.Close()
	if _, err := d.AddEntities(ctx, titles, false); err != nil {
		return err
	}
	for _, title := range titles {
		if entity, _ := d.Roster().Entity(title); entity.Text == "" {
			return fmt.Errorf("%s has no profile", title)
		}
	}
	return nil
}

// refresh runs the desk until it has fetched its profiles anew, which it does in one batch.
func refresh(ctx context.Context, config watch.Config) error {
	started := time.Now()
	d, err := watch.Open(ctx, config)
	if err != nil {
		return err
	}
	defer d.Close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	running.Go(func() { d.Run(ctx) })
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if record, _ := d.Roster().Record(name(0)); record.Fetched.After(started) {
			return nil
		}
	}
	return fmt.Errorf("the profiles were not refreshed: %w", ctx.Err())
}
