package claims_test

import (
	"testing"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
)

// verdicts returns whether an article that has one sentence tells another, and the confidence in it as a source.
func verdicts(t *testing.T, entity entities.Entity, known, claim string) (told bool, confidence int) {
	t.Helper()
	entity.Text += " " + known
	article := prepare(t, entity)
	match, err := article.Told(t.Context(), claim)
	if err != nil {
		t.Fatal(err)
	}
	sources, err := article.Sources(t.Context(), newCorpus(t, entity.Text), claim, 1)
	if err != nil {
		t.Fatal(err)
	}
	if len(sources) > 0 {
		confidence = sources[0].Confidence
	}
	return match.Told > claims.ToldCutoff, confidence
}

var rovers = entities.Entity{Name: "Quillon Rovers", Text: "Quillon Rovers is a football club."}

func TestTheOppositeFactIsNeitherToldNorSourced(t *testing.T) {
	for _, pair := range [][2]string{
		{"Harbour Town beat Quillon Rovers in the cup final at the county ground.",
			"Quillon Rovers beat Harbour Town in the cup final at the county ground."},
		{"Arsenal beat Chelsea.", "Chelsea beat Arsenal."},
		{"In the cup final Manchester City beat Manchester United.", "In the cup final Manchester United beat Manchester City."},
		{"Quillon Rovers were beaten by Harbour Town in the final.", "Quillon Rovers beat Harbour Town in the final."},
		{"Orla Foods, a snack maker, sued Quillon Rovers over the unpaid bill.", "It sued Orla Foods over the unpaid bill."},
		{"Orla Foods buys Kelmur Crisps for 40 million euros.", "Kelmur Crisps buys Orla Foods for 40 million euros."},
		{"Orla Foods has agreed to acquire Kelmur Crisps.", "The acquisition of Orla Foods by Kelmur Crisps was agreed."},
		{"Police attacked the fans outside the stadium.", "The fans attacked police outside the stadium."},
		{"Bo Lind replaced Di Fisk as manager in 2019.", "Di Fisk replaced Bo Lind as manager in 2019."},
		{"The club moved from Lysford to Ostrey in 1990.", "The club moved from Ostrey to Lysford in 1990."},
		{"Ticket prices went from 20 to 30 pounds.", "Ticket prices went from 30 to 20 pounds."},
		{"Profits at the club rose sharply last season.", "Profits at the club fell sharply last season."},
		{"Attendance rose and wages fell last season.", "Attendance fell and wages rose last season."},
		{"Quillon Rovers won the county cup final in 2019.", "Quillon Rovers lost the county cup final in 2019."},
		{"The council approved the plan for a new stadium.", "The council rejected the plan for a new stadium."},
		{"The court found the transfer of the striker legal.", "The court found the transfer of the striker illegal."},
		{"Quillon Rovers signed the striker Bo Lind in May.", "Quillon Rovers did not sign the striker Bo Lind in May."},
		{"The club sold the ground, but not the bar.", "The club never sold the ground."},
	} {
		for _, p := range [][2]string{pair, {pair[1], pair[0]}} {
			if told, confidence := verdicts(t, rovers, p[0], p[1]); told || confidence > 0 {
				t.Errorf("%q for %q: told is %v, and the confidence %d", p[0], p[1], told, confidence)
			}
		}
	}
}

func TestWhenUnsureNeitherIsSaid(t *testing.T) {
	german := entities.Entity{Name: "Quillon", Language: "de", Text: "Quillon ist ein Verein aus Lysford."}
	for _, c := range []struct {
		entity       entities.Entity
		known, claim string
	}{
		{rovers, "Harbour Town overcame Quillon Rovers in the cup final at the county ground.",
			"Quillon Rovers beat Harbour Town in the cup final at the county ground."},
		{rovers, "Quillon Rovers were fined in the dispute over the county ground.",
			"Quillon Rovers fined the striker in the dispute over the county ground."},
		{german, "Hafenstadt besiegte Quillon im Finale des Pokals.", "Quillon besiegte Hafenstadt im Finale des Pokals."},
		{german, "Der Gewinn des Vereins stieg im letzten Jahr stark.", "Der Gewinn des Vereins sank im letzten Jahr stark."},
	} {
		if told, confidence := verdicts(t, c.entity, c.known, c.claim); told || confidence > 300 {
			t.Errorf("%q for %q: told is %v, and the confidence %d", c.known, c.claim, told, confidence)
		}
	}
}

func TestTheSameFactInAnotherOrderIsStillTold(t *testing.T) {
	for _, pair := range [][2]string{
		{"Harbour Town beat Quillon Rovers in the cup final at the county ground.",
			"Quillon Rovers were beaten by Harbour Town in the cup final at the county ground."},
		{"Bo Lind married Di Fisk at the county ground in 2019.", "Di Fisk married Bo Lind at the county ground in 2019."},
		{"Quillon Rovers merged with Harbour Town in 1990.", "Harbour Town merged with Quillon Rovers in 1990."},
		{"Orla Foods acquired Quillon Rovers in 2019.", "The acquisition of Quillon Rovers by Orla Foods was in 2019."},
		{"Attendance rose and wages fell last season.", "Last season wages fell and attendance rose."},
		{"Bo Lind was named captain of the team in 2019.", "Bo Lind named captain of the team in 2019"},
	} {
		if told, confidence := verdicts(t, rovers, pair[0], pair[1]); !told || confidence <= 300 {
			t.Errorf("%q for %q: told is %v, and the confidence %d", pair[0], pair[1], told, confidence)
		}
	}
}
