package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/internal/wiki"
)

// EntityFlags are --entities and the flags that say how to read them.
type EntityFlags struct {
	Entities []string `sep:"none" placeholder:"PATH" group:"Entities" help:"The entities to watch: a file, a folder, an index folder, or - for standard input. Repeat it to merge several."`
	EntityReadFlags
}

// Index reads the entities. The caller closes the result.
func (f *EntityFlags) Index(ctx context.Context, onProblem input.Handler) (*index.Index, error) {
	if len(f.Entities) == 0 {
		return nil, Usagef("missing flags: --entities=PATH")
	}
	list, err := f.Load(ctx, f.Entities, onProblem)
	if err != nil {
		return nil, err
	}
	return index.New(list), nil
}

// Watchlist reads the entities. If they are one index and nothing is to be
// fetched, each is read only when a document names it.
func (f *EntityFlags) Watchlist(ctx context.Context, onProblem input.Handler) (*filter.Watchlist, error) {
	if len(f.Entities) != 1 || !folder.IsIndex(f.Entities[0]) || f.fetches() || f.Language != "" {
		loaded, err := f.Index(ctx, onProblem)
		if err != nil {
			return nil, err
		}
		return filter.NewWatchlist(loaded.All()), loaded.Close()
	}
	catalog, err := index.OpenCatalog(ctx, f.Entities[0])
	if err != nil {
		return nil, err
	}
	zerolog.Ctx(ctx).Info().Int("entities", len(catalog.IDs())).Msg("opened the entity index")
	return filter.WatchCatalog(catalog), nil
}

// EntityReadFlags say how entities are read, and where their profiles come from.
type EntityReadFlags struct {
	EntitiesFormat   string            `placeholder:"FORMAT" group:"Entities" help:"The files' format, if it is not recognised: jsonl, json, csv, list, topics or mediawiki."`
	EntitiesEncoding string            `placeholder:"NAME" group:"Entities" help:"The files' encoding, if it is not UTF-8, such as windows-1252."`
	EntitiesColumn   map[string]string `placeholder:"FIELD=COLUMN" mapsep:"none" group:"Entities" help:"The column or JSON key that holds a field, as in name=Company. Repeat it for others."`
	Language         string            `placeholder:"CODE" group:"Entities" help:"The language, such as de, of documents that do not name theirs, for entities whose wiki does not either. Without it, the language is detected."`
	Languages        string            `placeholder:"CODES" group:"Entities" help:"Also watch the fetched articles' titles in these languages, as in de,fr. It implies --wiki-fetch."`

	WikiFetch    bool   `group:"Entities" help:"Fetch the profiles that the files lack from Wikipedia. They are kept, so that a second run needs no network."`
	WikiAPI      string `name:"wiki-api" placeholder:"URL" group:"Entities" help:"Fetch them from this MediaWiki instead: the address of its api.php, or of any of its pages."`
	WikiAsOf     Time   `placeholder:"TIME" group:"Entities" help:"Take each article as it was at this time."`
	WikiRefresh  bool   `group:"Entities" help:"Fetch the profiles again, even those that were kept."`
	WikiCache    string `placeholder:"DIR" group:"Entities" help:"Where fetched pages are kept (default: citestream/wiki in your cache folder)."`
	WikiContact  string `placeholder:"ADDRESS" group:"Entities" help:"Your e-mail address or URL, which Wikimedia asks for in each request's User-Agent. Only the wiki gets it."`
	WikiUser     string `placeholder:"NAME" group:"Entities" help:"The name of a bot password, such as Ann@citestream, for a private wiki."`
	WikiPassword string `placeholder:"SECRET" group:"Entities" help:"That password. Set CITESTREAM_WIKI_PASSWORD: others can see a flag."`

	client *wiki.Client
}

// FetchNothing clears every flag that makes Load use the network.
func (f *EntityReadFlags) FetchNothing() {
	f.WikiFetch, f.WikiRefresh, f.WikiAPI, f.Languages = false, false, "", ""
}

// WikiConfig returns what the flags say of the wiki.
func (f *EntityReadFlags) WikiConfig() (wiki.Config, error) {
	config := wiki.Config{API: f.WikiAPI, AsOf: f.WikiAsOf.Time, CacheDir: f.WikiCache, Contact: f.WikiContact, Languages: f.Languages}
	config.User, config.Password = f.WikiUser, f.WikiPassword
	if config.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return config, Usagef("no folder for fetched pages (%w): name one with --wiki-cache", err)
		}
		config.CacheDir = filepath.Join(dir, "citestream", "wiki")
	}
	return config, nil
}

// WikiClient returns the one client that the flags describe, whether or not
// they ask for fetching.
func (f *EntityReadFlags) WikiClient() (*wiki.Client, error) {
	if f.client != nil {
		return f.client, nil
	}
	config, err := f.WikiConfig()
	if err != nil {
		return nil, err
	}
	f.client, err = wiki.NewClient(config)
	if err != nil {
		return nil, Usagef("--wiki-api or --languages: %w", err)
	}
	return f.client, nil
}

func (f *EntityReadFlags) fetches() bool {
	return f.WikiFetch || f.Languages != "" || f.WikiRefresh || f.WikiAPI != ""
}

// Load reads the entities in paths.
func (f *EntityReadFlags) Load(ctx context.Context, paths []string, onProblem input.Handler) ([]entities.Entity, error) {
	steps := stepProgress{ctx: ctx}
	options := entities.Options{
		Format: entities.Format(strings.ToLower(f.EntitiesFormat)), Encoding: input.Encoding(f.EntitiesEncoding), Columns: f.EntitiesColumn,
		OnProblem: onProblem, OnProgress: steps.set, AsOf: f.WikiAsOf.Time, Language: f.Language,
	}
	if err := options.Validate(); err != nil {
		return nil, UsageError{err}
	}
	if f.fetches() {
		client, err := f.WikiClient()
		if err != nil {
			return nil, err
		}
		options.FetchAll = client.Articles
		if f.WikiRefresh {
			options.FetchAll = client.RefreshAll
		}
	}
	list, err := entities.Load(ctx, paths, options)
	steps.stop()
	if err != nil {
		return nil, err
	}
	log, profiles := zerolog.Ctx(ctx), 0
	for _, entity := range list {
		if entity.Name != "" && len(words.Parsed(entity.Name+" "+strings.Join(entity.Aliases, " ")).Words) == 0 {
			log.Warn().Str("name", entity.Name).Msg("a name has no letter or digit, so it matches no document: add an alias that has")
		}
		if entity.Text != "" {
			profiles++
		}
	}
	log.Info().Int("entities", len(list)).Int("with_profile", profiles).Msg("read the entities")
	if profiles == 0 && options.FetchAll == nil {
		log.Info().Msg("profiles help to tell namesakes apart: add --wiki-fetch, or a MediaWiki dump among the entity files")
	}
	return list, nil
}

// stepProgress shows steps that follow each other.
type stepProgress struct {
	ctx     context.Context
	step    string
	current *Progress
}

func (s *stepProgress) set(step string, done, total int) {
	if step != s.step {
		s.stop()
		s.step, s.current = step, StartProgress(s.ctx, step)
	}
	s.current.Set(done, total)
}

func (s *stepProgress) stop() {
	if s.current != nil {
		s.current.Stop()
	}
}
