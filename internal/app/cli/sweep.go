package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/trec"
)

// SweepFlags are the official scorer's flags, without those that choose the
// scenario. Embed them with `embed:""`.
type SweepFlags struct {
	CutoffStep                int    `group:"Evaluation" default:"50" help:"The distance between cutoffs."`
	UnannotatedIsTrueNegative bool   `group:"Evaluation" help:"Count unjudged pairs as negatives instead of ignoring them."`
	RequirePositives          int    `group:"Evaluation" default:"4" help:"Leave out entities with fewer positives."`
	AnyUp                     bool   `group:"Evaluation" help:"Give a pair that was judged several times its highest level, not its lowest."`
	MinLenCleanVisible        int    `group:"Evaluation" default:"100" help:"Drop judgments whose 12th column states a shorter text."`
	RestrictedEntityList      string `group:"Evaluation" placeholder:"FILE" help:"Evaluate only the entities in this file, one id a line."`
	RejectTwitter             bool   `group:"Evaluation" help:"Leave out Twitter entities."`
	RejectWikipedia           bool   `group:"Evaluation" help:"Leave out Wikipedia entities."`
	TopicsPath                string `group:"Evaluation" placeholder:"FILE" help:"The TREC topics file that gives the entities' types, groups and training periods."`
	EntityType                string `group:"Evaluation" placeholder:"TYPE" help:"Evaluate only entities of this type in the topics: PER, ORG or FAC."`
	Group                     string `group:"Evaluation" placeholder:"NAME" help:"Evaluate only entities of this group in the topics. With --entity-type, either is enough."`
}

// Settings checks the flags and reads the files that they name. The result is
// for the central scenario and the whole stream: set Positive and Since. The
// topics are nil without --topics-path.
func (f *SweepFlags) Settings() (cutoff.Settings, *trec.Topics, error) {
	s := cutoff.Settings{
		Step: f.CutoffStep, Positive: trec.Central, AnyUp: f.AnyUp, UnjudgedAreNegative: f.UnannotatedIsTrueNegative,
		RequirePositives: f.RequirePositives, MinTextLength: f.MinLenCleanVisible,
		RejectTwitter: f.RejectTwitter, RejectWikipedia: f.RejectWikipedia,
	}
	err := s.Validate()
	if err != nil {
		return s, nil, UsageError{err}
	}
	byTopic := f.EntityType != "" || f.Group != ""
	if byTopic && f.TopicsPath == "" {
		return s, nil, Usagef("--entity-type and --group need --topics-path")
	}
	var topics *trec.Topics
	if f.TopicsPath != "" {
		topics, err = readTopics(f.TopicsPath)
		if err != nil {
			return s, nil, err
		}
	}
	if f.RestrictedEntityList != "" {
		s.Only, err = readEntityList(f.RestrictedEntityList)
		if err != nil {
			return s, nil, err
		}
	}
	if byTopic {
		s.Only, err = f.chosenTargets(topics, s.Only)
	}
	return s, topics, err
}

// chosenTargets returns the ids of the targets that match --entity-type or --group.
// If listed is not nil, only ids in it are returned.
func (f *SweepFlags) chosenTargets(topics *trec.Topics, listed []string) ([]string, error) {
	var ids, offered []string
	for _, t := range topics.Targets {
		for _, choice := range [][2]string{{f.EntityType, t.Type}, {f.Group, t.Group}} {
			if wanted, has := choice[0], choice[1]; wanted != "" && has != "" {
				offered = append(offered, has)
				if strings.EqualFold(wanted, has) {
					ids = append(ids, t.ID)
					break
				}
			}
		}
	}
	if len(ids) == 0 {
		slices.Sort(offered)
		return nil, fmt.Errorf("no entity in %s has that type or group; it has %q", f.TopicsPath, slices.Compact(offered))
	}
	if listed == nil {
		return ids, nil
	}
	index := entityid.NewIndex(ids)
	return slices.DeleteFunc(listed, func(id string) bool {
		_, chosen := index.Find(id)
		return !chosen
	}), nil
}
