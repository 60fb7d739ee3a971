package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/watch"
	"github.com/citestream/citestream/internal/app/desk/web"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/text/language"
)

// minPeriod is the least value of the flags that say how often something is fetched.
const minPeriod = 100 * time.Millisecond

type watchCommand struct {
	Feed []string `group:"Sources" sep:"none" placeholder:"URL" help:"A feed to add. One with {name} is fetched for each entity."`
	OPML []string `group:"Sources" name:"opml" sep:"none" placeholder:"FILE" help:"A feed reader's list of feeds to add."`
	Docs []string `group:"Sources" sep:"none" placeholder:"PATH" help:"A file or folder of documents, read again when it changes."`

	Interval          time.Duration `group:"Sources" default:"15m" help:"The time between two checks of a feed."`
	AllowPrivateLinks bool          `group:"Sources" help:"Follow links and redirects in feeds to loopback, private and link-local addresses."`

	Data     string   `default:"desk" placeholder:"DIR" help:"The folder for all that the desk keeps (default: desk)."`
	KeepDays int      `default:"30" help:"How long to keep the documents that name no entity, for entities that you add later."`
	Model    []string `sep:"none" placeholder:"FILE" help:"A model from trainer fit, in place of its scenario's built-in one. May repeat."`

	expiryFlag        `embed:""`
	web.Flags         `embed:""`
	cli.EntityFlags   `embed:""`
	NoWiki            bool          `group:"Entities" help:"Fetch no profiles."`
	ProfileLifetime   time.Duration `group:"Entities" default:"24h" help:"How old a profile may get before it is fetched again."`
	cli.EncoderFlags  `embed:""`
	cli.DocumentFlags `embed:""`
	cli.Problems      `embed:""`
}

func (*watchCommand) Help() string {
	return "Fetches the entities' Wikipedia profiles, polls the feeds, scores each story, and serves a page on which you review " +
		"and judge them. You can set it up on that page, or with flags. It runs until you stop it, and goes on from there the " +
		"next time, with the same entities, feeds and wiki. --feed, --opml and --docs may repeat. A new desk keeps stories " +
		"without a verdict for 180 days." + `

Examples:

	pipeline watch
	pipeline watch --entities watchlist.txt --feed https://example.org/news.rss
	pipeline watch --entities watchlist.txt --opml feeds.opml --feed 'https://example.org/search.rss?q={name}'`
}

func (c *watchCommand) Run(ctx context.Context) error {
	config, err := c.config(ctx)
	if err != nil {
		return err
	}
	site, err := c.Bind()
	if err != nil {
		return err
	}
	defer site.Close()
	cli.LimitGarbage()
	for {
		d, err := watch.Open(ctx, config)
		if err != nil {
			return err
		}
		if err := errors.Join(c.serve(ctx, d, site), d.Close()); err != nil || !d.Restoring() {
			return err
		}
	}
}

func (c *watchCommand) serve(ctx context.Context, d *watch.Watcher, site *web.Listener) error {
	if err := c.setExpiry(ctx, d.Expiry); err != nil {
		return err
	}
	if len(c.Entities) > 0 {
		// The desk fetches the profiles itself, so that the page does not wait for the wiki.
		offline := c.EntityReadFlags
		offline.FetchNothing()
		log := zerolog.Ctx(ctx)
		list, err := offline.Load(log.Level(max(log.GetLevel(), zerolog.WarnLevel)).WithContext(ctx), c.Entities, c.Handler(ctx))
		if err != nil {
			return err
		}
		if err := d.UseList(ctx, list); err != nil {
			return err
		}
	}
	zerolog.Ctx(ctx).Info().Int("entities", len(d.Roster().Entities())).Int("sources", len(d.Poller.Sources())).
		Str("data", c.Data).Msg("watching")
	return site.Serve(ctx, d, os.Stdout)
}

func (c *watchCommand) config(ctx context.Context) (config watch.Config, err error) {
	switch {
	case c.Interval < minPeriod || c.ProfileLifetime < minPeriod:
		return config, cli.Usagef("--interval and --profile-lifetime must be at least %v", minPeriod)
	case c.KeepDays < 1 || c.KeepDays > desk.MaxDays:
		return config, cli.Usagef("--keep-days must be from 1 to %d", desk.MaxDays)
	case c.Language != "" && language.Code(c.Language) == "":
		return config, cli.Usagef("--language: %q is not the code of a language, such as de or fr", c.Language)
	case slices.Contains(c.Docs, input.Stdin):
		return config, cli.Usagef("standard input cannot be watched: give --docs a file or a folder")
	}
	config = watch.Config{
		Path: filepath.Join(c.Data, "desk.db"), Keep: time.Duration(c.KeepDays) * 24 * time.Hour,
		ProfileLifetime: c.ProfileLifetime, RefreshProfiles: c.WikiRefresh, Language: language.Code(c.Language),
		Feeds: feeds.Config{Paths: c.Docs, Interval: c.Interval, Network: feeds.Network{AllowPrivate: c.AllowPrivateLinks}},
	}
	for _, given := range c.Feed {
		address, err := feeds.CheckAddress(given)
		if err != nil {
			return config, cli.Usagef("--feed: %w; give a file with --docs", err)
		}
		config.Feeds.Feeds = append(config.Feeds.Feeds, address)
	}
	for _, path := range c.OPML {
		addresses, err := feeds.ReadOPML(path, c.Handler(ctx))
		if err != nil {
			return config, err
		}
		config.Feeds.Feeds = append(config.Feeds.Feeds, addresses...)
	}
	if _, err := input.Files(c.Docs); err != nil {
		return config, err
	}
	config.Feeds.Reading, err = c.Options(c.Handler(ctx))
	if err != nil {
		return config, err
	}
	if !c.NoWiki {
		if _, err := c.WikiClient(); err != nil { // its errors name the flag that is wrong
			return config, err
		}
		wikiConfig, err := c.WikiConfig()
		if err != nil {
			return config, err
		}
		config.Wiki = &wikiConfig
	}
	config.Checker, err = c.Checker(ctx)
	if err != nil {
		return config, err
	}
	config.Base, err = desk.LoadModels(c.Model)
	return config, err
}
