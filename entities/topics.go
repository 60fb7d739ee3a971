package entities

import (
	"context"
	"regexp"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

func (l *loader) readTopics(ctx context.Context, file *entityFile) error {
	topics, err := trec.DecodeTopics(file)
	if err != nil {
		return file.wrap(err)
	}
	excluded := 0
	for _, target := range topics.Targets {
		if target.Excluded {
			excluded++
			continue
		}
		entity, problem := record{ID: idText(target.ID), Name: strings.ReplaceAll(target.Name, "_", " "), Type: target.Type}.entity()
		entity.TrainUntil, entity.TopicSet = target.TrainUntil, topics.SetID
		for _, profile := range target.Profiles {
			if ref, isPage := wiki.ParseRef(profile); isPage && ref.OnWikipedia() && entity.Article == "" {
				entity.Article = profile
			}
		}
		if err := l.add(file, 0, entity, problem); err != nil {
			return err
		}
	}
	if excluded > 0 {
		zerolog.Ctx(ctx).Info().Str("file", input.Name(file.path)).Int("entities", excluded).
			Msg("left out the entities whose training range is null, as they are not targets")
	}
	return nil
}

var twitterURL = regexp.MustCompile(`^(?i)https?://(?:www\.|mobile\.)?(?:twitter|x)\.com/`)

func warnOfHandles(ctx context.Context, list []Entity) {
	for _, e := range list {
		if twitterURL.MatchString(e.ID) && e.Name == nameFromID(e.ID) && len(e.Aliases) == 0 {
			zerolog.Ctx(ctx).Warn().Str("id", e.ID).Msg(`the entity has only a Twitter handle, which news stories rarely use; ` +
				`give its name in another entities file, as {"id": "...", "name": "..."}`)
		}
	}
}
