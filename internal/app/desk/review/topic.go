package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/learning"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/trec"
)

const (
	// positionSetting holds the offsets up to which the scores topic has been stored.
	positionSetting = "position"
	followRetry     = 30 * time.Second
	// assumedCutoff stands in for the cutoffs of the workers' models, which the messages do not give.
	assumedCutoff = trec.MaxConfidence / 2
)

// Topic is the desk of pipeline review over the Kafka scores topic. Its rows arrive with their scores, so it has no Learner.
type Topic struct {
	*desk.Desk
	Expiry *desk.Expiry

	cluster *broker.Cluster
}

// OpenTopic opens the database for a cluster's scores topic. Call Close when done.
func OpenTopic(ctx context.Context, path string, cluster *broker.Cluster) (*Topic, error) {
	d, err := desk.Open(ctx, path, nil, nil)
	if err != nil {
		return nil, err
	}
	return &Topic{Desk: d, Expiry: desk.NewExpiry(d, 0, &sync.Mutex{}), cluster: cluster}, nil
}

// Mode implements desk.Service.
func (*Topic) Mode() desk.Mode { return desk.OverTopic }

// Run implements desk.Service.
func (t *Topic) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { t.Desk.Run(ctx) })
	tasks.Go(func() { t.Expiry.Run(ctx) })
	tasks.Go(func() { background.Repeat(ctx, "following the scores", followRetry, nil, t.follow) })
	tasks.Wait()
}

// UseList supplies the entities' profiles, which the topic lacks.
func (t *Topic) UseList(ctx context.Context, list []entities.Entity) error {
	return t.UseListByID(ctx, list)
}

// follow stores the scores topic from the saved offsets on. The offsets are committed
// with the rows, so a restart loses and repeats nothing.
func (t *Topic) follow(ctx context.Context) error {
	var from kafka.Position
	if err := t.Store.Get(ctx, positionSetting, &from); err != nil {
		return err
	}
	return kafka.FollowScores(ctx, t.cluster, from, func(scores []kafka.Score, position kafka.Position) error {
		if err := t.addNewEntities(ctx, scores); err != nil {
			return err
		}
		rows, err := t.joinScores(ctx, scores)
		if err != nil {
			return err
		}
		return t.Store.Update(ctx, func(tx *store.Tx) error {
			for _, row := range rows {
				tx.PutRow(*row)
			}
			tx.Set(positionSetting, position)
			return nil
		})
	})
}

// addNewEntities adds the entities that appear in the topic for the first time.
func (t *Topic) addNewEntities(ctx context.Context, scores []kafka.Score) error {
	names := map[string]string{}
	for _, score := range scores {
		if _, known := t.Roster().Entity(score.Entity); !known {
			names[score.Entity] = score.Name
		}
	}
	if len(names) == 0 {
		return nil
	}
	return t.EditEntities(ctx, func(_ *desk.Roster, records map[string]store.Entity) error {
		for id, name := range names {
			record := records[id]
			if record.Given.ID == "" {
				record.Given = entities.Merge([]entities.Entity{{ID: id, Name: name}})[0]
			}
			record.Added, record.Removed = store.InTopic, ""
			records[id] = record
		}
		return nil
	})
}

// joinScores puts a pair's two scenarios, which are separate messages, into one row.
func (t *Topic) joinScores(ctx context.Context, scores []kafka.Score) (rows []*store.Row, err error) {
	pairs := map[[2]string]*store.Row{}
	for _, score := range scores {
		if _, valid := trec.StreamTime(score.StreamID); !valid {
			zerolog.Ctx(ctx).Warn().Str("topic", t.cluster.Name(broker.Scores)).Str("stream_id", fmt.Sprintf("%.60s", score.StreamID)).
				Msg("skipped a score whose stream id is malformed")
			continue
		}
		row := pairs[[2]string{score.StreamID, score.Entity}]
		if row == nil {
			stored, err := t.Store.Find(ctx, score.StreamID, score.Entity)
			if errors.Is(err, store.ErrNotFound) {
				stored = store.Row{
					StreamID: score.StreamID, Entity: score.Entity, Story: cmp.Or(score.Story, score.StreamID), Time: score.Time,
					Card: store.Card{
						Title: score.Title, URL: score.URL, Source: score.Source,
						Author: score.Author, Publisher: score.Publisher, Language: score.Language,
					},
				}
			} else if err != nil {
				return nil, err
			}
			row, rows = &stored, append(rows, &stored)
			pairs[[2]string{score.StreamID, score.Entity}] = row
		}
		t.addScore(row, score)
	}
	return rows, nil
}

// addScore adds one scenario's score to a row, unless the row has one already. The reasons and the
// recommendation come from the Central score, or from the other until that arrives.
func (t *Topic) addScore(row *store.Row, score kafka.Score) {
	confidence := &row.Central
	if score.Scenario == filter.CentralRelevant {
		confidence = &row.Relevant
	}
	if *confidence != 0 {
		return
	}
	*confidence = min(max(score.Confidence, 1), trec.MaxConfidence)
	row.Uncertainty += learning.Uncertainty(*confidence, assumedCutoff)
	if score.Scenario == filter.Central || row.Central == 0 {
		row.Recommended, row.Reasons, row.ScoredBy = score.Recommended, score.Reasons, score.Model
		row.Identity, row.Doubt, row.Comparison = score.Identity, score.Doubt, score.Comparison
		row.Kind, row.Event, row.Lasting = score.Kind, score.Event, filter.Lasting(score.Kind)
	}
	if score.Evidence != nil && (score.Scenario == filter.Central || row.Evidence.Sentence == "") {
		row.Evidence = *score.Evidence
	}
}

// Export implements desk.Service. The commands have a placeholder for the documents.
func (t *Topic) Export(ctx context.Context, out io.Writer) error {
	return t.WriteTraining(ctx, out, job.Inputs{}, nil)
}
