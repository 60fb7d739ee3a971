package filter

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

// TrainOptions say how to train. The zero value learns a PSVM from all judgments.
type TrainOptions struct {
	// Until is the exclusive end of the training period, for the entities that
	// have none of their own.
	Until time.Time
	// AnyUp gives a pair that was judged several times its highest level, not its lowest.
	AnyUp   bool
	Learner Learner
	// With lists optional feature families to add, and Without families to leave out.
	With, Without []features.Family
	// Transformer adds the features of the transformer that reads what happened, which take milliseconds for each document.
	Transformer bool
	// Only, if set, names the features to take, in place of those of the families.
	Only []string
	// Portable makes a model that is meant for other streams and entities than the judged ones. See
	// Info.Portable.
	Portable bool
	// SureIdentity, if set, is the identity above which a portable model takes the name to be right.
	SureIdentity float64
	// Base, if set, is a model to refine instead of training from scratch. Its scenario must be the only one
	// requested, and the judgments may all be of one class. They also adjust their entities' identity, as in
	// [Model.Corrected].
	Base *Model
	// KeepIdentity leaves the Base's identity as it is.
	KeepIdentity bool
	// Identity, if set, replaces the built-in identity model.
	Identity *identity.Model
	// Wordless, if set, selects rows to leave out when word weights are learned, such as rows whose text may
	// not be redistributed in a model.
	Wordless func(*Observation) bool

	// Grade, if set, gives the rows the ranks that preferences refer to, in place of their levels.
	Grade func(*Observation) int

	// Kernel and PairForm are as in psvm.Params. C, Gamma and Pairs replace the grids that validation
	// searches. A pair setting without Orders gets the preferences of the PSVM paper.
	Kernel   psvm.Kernel
	PairForm psvm.PairForm
	C, Gamma []float64
	Pairs    []psvm.PairSetting

	// Progress, if set, is called as a scenario's validation goes on.
	Progress func(scenario Scenario, done, total int)
	// Fitted, if set, is called with the duration of the final fit, including the sampling of its preference
	// pairs.
	Fitted func(scenario Scenario, took time.Duration)
}

// unportable are the families that depend on the stream's density or on the
// judged entities.
var unportable = []features.Family{features.Burst, features.Novelty, features.Citations, features.Adaptation}

// Train fits a model for each scenario to the observations that are judged and in the training period. Only
// SelfTrainingSVM also uses unjudged ones. A model does not depend on the order of the observations or the
// judgments, nor on the other scenarios. With a Base and no judgments, the result is the base itself.
func Train(ctx context.Context, w *Watchlist, observations []Observation, judgments []trec.Judgment, opts TrainOptions,
	scenarios ...Scenario,
) ([]*Model, error) {
	if base := opts.Base; base != nil {
		if !slices.Equal(scenarios, []Scenario{base.info.Scenario}) {
			return nil, fmt.Errorf("the model to refine is for the %s scenario, not %v", base.info.Scenario, scenarios)
		}
		if learner := cmp.Or(opts.Learner, PSVM); learner != PSVM && learner != SVM {
			return nil, fmt.Errorf("%s cannot refine a model: use psvm or svm", learner)
		}
		if len(judgments) == 0 {
			return []*Model{base}, nil
		}
	}
	rows, err := w.trainingRows(observations, judgments, opts)
	if err != nil {
		return nil, err
	}
	for _, scenario := range scenarios {
		if err := checkClasses(rows.count(scenario), scenario); err != nil && opts.Base == nil {
			return nil, err
		}
	}
	families := slices.DeleteFunc(append(features.Families(), features.Own), func(family features.Family) bool {
		unasked := opts.Base == nil && slices.Contains(features.Optional(), family) && !slices.Contains(opts.With, family)
		return unasked || slices.Contains(opts.Without, family) || opts.Portable && slices.Contains(unportable, family)
	})
	if opts.Transformer {
		families = append(families, features.Transformer)
	}
	chosen := features.Options{Families: families, Identity: opts.Identity, Only: opts.Only}
	switch {
	case opts.Base != nil && opts.Identity == nil:
		chosen.Identity = opts.Base.identityModel()
	case opts.Portable:
		// The person feature is left out: it mostly reflects how complete an entity's record is, which
		// differs between users.
		chosen.Omit = []string{"person"}
	}
	chosen.Glance = opts.wantsScreen(len(rows.examples))
	set, vectors, err := rows.learnFeatures(ctx, chosen, opts.Wordless)
	if err != nil {
		return nil, err
	}
	ownPeriods := slices.ContainsFunc(rows.observations, func(o *Observation) bool { return !w.TrainUntil(o.Entity, time.Time{}).IsZero() })
	var models []*Model
	for _, scenario := range scenarios {
		model := &Model{
			info: Info{
				Scenario: scenario, Portable: opts.Portable, Learner: cmp.Or(opts.Learner, PSVM), Families: set.Families(),
				TrainUntil: opts.Until, Training: rows.count(scenario),
				OwnPeriods: ownPeriods,
			},
			modelParts: modelParts{Features: set, Identity: opts.Portable, SureIdentity: opts.SureIdentity},
		}
		if err := model.fit(ctx, rows, vectors, opts); err != nil {
			return nil, err
		}
		model.info.OwnFeatures = model.ownNames()
		if opts.Base != nil && !opts.KeepIdentity {
			model, err = model.Corrected(w, rows.judged())
		} else {
			err = model.setID()
		}
		if err != nil {
			return nil, err
		}
		models = append(models, model)
	}
	return models, nil
}

// learnFeatures learns the feature statistics from the rows that wordless does not select, and returns the
// vectors of all rows.
func (rows *trainingRows) learnFeatures(ctx context.Context, chosen features.Options, wordless func(*Observation) bool,
) (*features.Set, []features.Vector, error) {
	if wordless == nil {
		return features.Learn(ctx, rows.examples, chosen)
	}
	var examples []features.Example
	for i, e := range rows.examples {
		if !wordless(rows.observations[i]) {
			examples = append(examples, e)
		}
	}
	set, learned, err := features.Learn(ctx, examples, chosen)
	if err != nil {
		return nil, nil, err
	}
	vectors := make([]features.Vector, len(rows.examples))
	for i, e := range rows.examples {
		if wordless(rows.observations[i]) {
			vectors[i] = set.Vectors(e.Pair)[0]
		} else {
			vectors[i], learned = learned[0], learned[1:]
		}
	}
	return set, vectors, nil
}

func (rows *trainingRows) judged() []Judged {
	var judged []Judged
	for i, e := range rows.examples {
		if !e.Unjudged {
			judged = append(judged, Judged{rows.observations[i], e.Level})
		}
	}
	return judged
}

func checkClasses(training Training, scenario Scenario) error {
	lacking := "a level of " + scenario.Level().String() + " or more"
	switch training.Positives {
	case training.Rows:
		lacking = "a level below " + scenario.Level().String()
	case 0:
	default:
		return nil
	}
	return fmt.Errorf("the %d judged candidates of the training period are all of one class for the %s scenario: "+
		"add judgments with %s, end the period later, or refine the built-in model", training.Rows, scenario, lacking)
}

// defaultCutoff applies when there are too few judgments to validate. The best cutoff is half of a model's F,
// in thousandths (see validate), and these models usually reach an F of about 0.8.
const defaultCutoff = 400

// fit chooses the hyperparameters, fits the SVM and calibrates it.
func (m *Model) fit(ctx context.Context, rows *trainingRows, vectors []features.Vector, opts TrainOptions) error {
	data := rows.data(vectors, m.info.Scenario)
	for i := 0; opts.Grade != nil && i < len(data.Rank); i++ {
		data.Rank[i] = opts.Grade(rows.observations[i])
	}
	search, err := m.search(opts, rows, &data)
	if err != nil {
		return err
	}
	// Defaults, used when there are too few judgments to validate.
	m.Calibration, m.info.Cutoff = psvm.Calibration{Slope: marginOdds}, defaultCutoff
	if opts.Portable && (m.info.Learner == PSVM || m.info.Learner == SVM) {
		for _, vector := range vectors {
			data.Offset = append(data.Offset, identityOffset(m.identityFactor(vector.Identity)))
		}
	}
	if opts.Base != nil {
		m.refine(opts.Base, rows, &data)
	}
	if err := m.validate(ctx, rows, data, search); err != nil {
		return err
	}
	if opts.Base != nil && len(m.info.Trials) == 0 {
		m.Trust = newTrust(m.info.Training, vectors)
		centre(&data, m.info.Cutoff)
	}
	if training := m.info.Training; opts.Portable {
		// How common positives are in another stream is unknown, so a portable
		// model takes the classes as equally likely.
		m.Calibration.Intercept -= math.Log(float64(training.Positives) / float64(training.Rows-training.Positives))
		m.info.Cutoff = trec.MaxConfidence / 2
	}
	fit := search.Learner
	if fit == nil {
		fit = psvm.Fit
	}
	began := time.Now()
	m.Machine, m.info.Solver, err = fit(ctx, data, m.info.Params)
	if opts.Fitted != nil {
		opts.Fitted(m.info.Scenario, time.Since(began))
	}
	if err == nil && opts.wantsScreen(len(vectors)) {
		m.Screen, err = m.fitScreen(rows, vectors)
	}
	return err
}
