package filter_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/stream"
)

var (
	pianist = entities.Entity{ID: "p", Name: "Boris Berezovsky (pianist)",
		Text: "Boris Berezovsky (born 1969) is a Russian pianist. He studied " +
			"at the Moscow Conservatory and won the gold medal at the Tchaikovsky Competition in 1990. He has recorded the piano concertos of " +
			"Rachmaninoff and Liszt, and gives recitals and concerts with leading orchestras. " +
			"His chamber music partners include a violinist and a cellist."}
	professor = entities.Entity{ID: "j", Name: "Michael Jordan",
		Text: "Michael Jordan (born 1956) is a scientist and professor at Berkeley. " +
			"His research is in machine learning, statistics and artificial intelligence. He is known for work on Bayesian networks, variational " +
			"inference and topic models, and he has supervised many students who became leading researchers in computer science and statistics."}
	mercury = entities.Entity{ID: "m", Name: "Mercury (planet)"}
	country = entities.Entity{ID: "t", Name: "Turkey", Type: entities.Location}
	apple   = entities.Entity{ID: "a", Name: "Apple"}
	rice    = entities.Entity{ID: "r", Name: "Condoleezza Rice", Type: entities.Person}
)

// These cases are model-labelled. In each, the name is in the title and the
// first sentence, so that only identity can keep a wrong one down.
var identityCases = []struct {
	entity      entities.Entity
	right       bool
	title, text string
}{
	{pianist, true, "Boris Berezovsky to play Liszt in Paris",
		"Boris Berezovsky will give a piano recital in Paris next month. Berezovsky has chosen Liszt and Rachmaninoff. " +
			"He last gave a concert there with the city's orchestra."},
	{pianist, false, "Boris Berezovsky loses oil lawsuit",
		"Boris Berezovsky has lost his lawsuit over shares in an oil firm. Berezovsky had sought five billion dollars. " +
			"The judge called the exiled tycoon an unreliable witness."},
	{professor, true, "Michael Jordan wins science prize",
		"Michael Jordan of Berkeley has won a prize for his research in machine learning. " +
			"Jordan, a professor of statistics, thanked his students. He warned against hype about artificial intelligence."},
	{professor, false, "Michael Jordan scores 45 as Bulls win",
		"Michael Jordan scored 45 points on Sunday as the Bulls took the title. " +
			"Jordan hit the last shot with five seconds left. He was named the best player of the finals."},
	{mercury, true, "Probe reaches Mercury",
		"Mercury has a new visitor, as a probe went into orbit round the planet on Friday. Mercury is hard to reach. " +
			"The probe will map Mercury for a year."},
	{mercury, false, "Mercury wins the league",
		"Mercury beat the Sky by ten points to win the league on Friday. Mercury had trailed at half time. " +
			"Fans of Mercury filled the streets."},
	{country, true, "Turkey raises interest rates",
		"Turkey raised its main interest rate on Thursday to support the lira. " +
			"Turkey has the highest inflation in the region. Turkish bonds rose."},
	{country, false, "Turkey prices soar before the holiday",
		"Turkey will cost more this year, farmers said. A frozen turkey now sells for thirty dollars, and a fresh turkey for more."},
	{apple, true, "Apple unveils a new phone",
		"Apple showed a thinner phone on Tuesday. Shares in Apple rose by two per cent. Analysts expect Apple to sell millions."},
	{apple, false, "Apple harvest hit by frost",
		"Apple growers lost a third of their crop to a late frost. The price of an apple may double. " +
			"One apple farmer called it the worst spring in years."},
	{rice, true, "Rice visits Cairo",
		"Condoleezza Rice arrived in Cairo on Monday for talks. Rice will meet the president. She goes on to Amman."},
	{rice, false, "Rice exports fall",
		"Rice exports fell by a fifth last year after a drought. Farmers planted less rice, and the price of rice rose."},
	{rice, false, "Rice signs for Arsenal",
		"Declan Rice has signed for Arsenal for a record fee. Rice passed his medical on Friday. He will wear number 41."},
}

func TestBuiltinModelsTellNamesakesAndCommonWordsApart(t *testing.T) {
	for _, scenario := range filter.Scenarios() {
		model, err := filter.Builtin(scenario)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range identityCases {
			w := filter.NewWatchlist([]entities.Entity{c.entity})
			observations := observeNow(w, stream.Document{Title: c.title, Text: c.text})
			if len(observations) != 1 {
				t.Fatalf("%q gives %d candidates", c.title, len(observations))
			}
			explained := model.Explain(w, &observations[0])
			// Some of the right stories are routine, and Central does not recommend those.
			isRight := explained.Recommended || scenario == filter.Central && explained.Identity > 500
			if isRight != c.right || !c.right && explained.Kind != "other" {
				t.Errorf("%s, %q: confidence %d", scenario, c.title, explained.Confidence)
			}
			if !c.right && !slices.ContainsFunc(explained.Reasons, func(r filter.Reason) bool { return r.Feature == "identity" && r.Effect < 0 }) {
				t.Errorf("%s, %q: reasons %v", scenario, c.title, explained.Reasons)
			}
		}
	}
}

func TestReasonsAreTrueOfTheDocumentAndPointTheRightWay(t *testing.T) {
	model, err := filter.Builtin(filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range identityCases {
		w := filter.NewWatchlist([]entities.Entity{c.entity})
		for _, doc := range []stream.Document{{Title: c.title, Text: c.text}, {Text: c.text}, {Title: c.title}} {
			for _, o := range observeNow(w, doc) {
				reasons := model.Explain(w, &o).Reasons
				if len(reasons) == 0 {
					t.Errorf("%+v: no reason", doc)
				}
				for _, r := range reasons {
					says := func(words ...string) bool {
						return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(r.Text, word) })
					}
					if c.entity.Text == "" && says("the article") || doc.Title == "" && says("the headline") ||
						doc.Text == "" && says("sentence", "late", "the end") ||
						r.Effect <= 0 && says("is in the headline", "comes up often", "comes early") ||
						r.Effect >= 0 && says("seldom comes up", "is not in the") {
						t.Errorf("%+v: %+v", doc, r)
					}
				}
			}
		}
	}
	w := filter.NewWatchlist([]entities.Entity{rice})
	o := observeNow(w, stream.Document{Title: "Transfer news", Text: "Declan Rice has signed. Rice will wear number 41."})[0]
	if reasons := model.Explain(w, &o).Reasons; len(reasons) != 1 || reasons[0].Feature != "identity" {
		t.Errorf("a namesake: %+v", reasons)
	}
}

func TestBuiltinModelsKnowNoEntityAndOnlyCentralItsHistory(t *testing.T) {
	for _, scenario := range filter.Scenarios() {
		model, err := filter.Builtin(scenario)
		if err != nil {
			t.Fatal(err)
		}
		c := identityCases[6]
		confidence := func(id string, past observe.Past) int {
			c.entity.ID = id
			w := filter.NewWatchlist([]entities.Entity{c.entity})
			o := observeNow(w, stream.Document{Title: "Rates rise", Text: "Banks fell. " + c.text})[0]
			o.Past = past
			return model.Score(w, &o).Confidence
		}
		// The first id is one that the training set judges.
		a := confidence("http://en.wikipedia.org/wiki/Turkey", observe.Past{})
		b, famous := confidence("x", observe.Past{}), confidence("x", observe.Past{Earlier: 200, Hours: 900, Background: 190, Likeness: 1})
		if a != b || famous > b || (famous < b) != (scenario == filter.Central) {
			t.Errorf("%s: %d and %d, and %d with a long history", scenario, a, b, famous)
		}
	}
}

func TestForeignText(t *testing.T) {
	const german = "Die Regierung in Turkey hat am Donnerstag die Zinsen erhöht, um die Währung zu stützen. " +
		"Nach Angaben der Notenbank bleibt die Teuerung hoch, und viele Händler erwarten weitere Schritte."
	w := filter.NewWatchlist([]entities.Entity{country})
	for _, c := range []struct {
		language, text string
		want           bool
	}{
		{"", german, true}, {"", strings.Repeat(identityCases[6].text, 2), false},
		{"de-DE", "Turkey", true}, {"en_GB", german, false}, {"", "Turkey", false},
	} {
		if got := w.Extract(&stream.Document{Language: c.language, Text: c.text})[0].Foreign(); got != c.want {
			t.Errorf("%q, %.20q: %v", c.language, c.text, got)
		}
	}
}

func ExampleBuiltin() {
	model, err := filter.Builtin(filter.Central)
	if err != nil {
		panic(err)
	}
	scorer, err := filter.NewScorer([]entities.Entity{{Name: "Acme Corp"}, {Name: "Oslo"}}, model)
	if err != nil {
		panic(err)
	}
	results, err := scorer.Explain(context.Background(), []stream.Document{{
		Title: "Acme Corp buys a rival",
		Text:  "Acme Corp has bought its largest rival. Acme will keep both brands. The deal was signed at a hotel in Oslo.",
	}, {
		Title: "Acme Corp names a new chief",
		Text:  "Acme Corp has named a new chief executive. Acme said that she will start in May.",
	}})
	if err != nil {
		panic(err)
	}
	for _, result := range results {
		fmt.Println(result.Document, result.Entity, result.Recommended, result.Sentence)
	}
	// Output:
	// 0 Acme_Corp true Acme Corp has bought its largest rival.
	// 0 Oslo false The deal was signed at a hotel in Oslo.
	// 1 Acme_Corp true Acme Corp has named a new chief executive.
}
