package identity

// likenessWeights are the weights of the corrections in a model of format version 2, which lowered any document that was
// like a rejected one. They are applied only so that a stored model keeps its scores. The first half is for an entity with
// a full profile and the second for one with none; a short profile uses a mix.
type likenessWeights [2 * likenessInputs]float64

const likenessInputs = 5

// shift returns the change of a document's log odds, and the title of the most similar rejected document.
func (w *likenessWeights) shift(d *judgedDocuments, p *Stats) (shift float64, title string) {
	accepted, rejected, _ := d.nearestOf(d.index.CompareBy(p.doc, p.doc.Terms))
	var nearer, missedNamesake, missedStory float64
	if accepted.judgedDocument != nil {
		missedStory = max(accepted.similarity-max(rejected.similarity, chanceSimilarity), 0) * max(1-accepted.Odds, 0)
	}
	if rejected.judgedDocument != nil {
		title = rejected.Title
		missedNamesake = max(rejected.similarity-max(accepted.similarity, chanceSimilarity), 0) * max(1+rejected.Odds, 0)
		if accepted.judgedDocument != nil {
			nearer = accepted.similarity - rejected.similarity
		}
	}
	known := max(p.whole.Overall(), chanceSimilarity)
	acceptedMargin := max(accepted.similarity-max(known, rejected.similarity), 0)
	rejectedMargin := max(rejected.similarity-max(known, accepted.similarity), 0)
	for i, input := range [likenessInputs]float64{nearer, missedNamesake, missedStory, acceptedMargin, rejectedMargin} {
		shift += input * (w[i]*p.Profile.Evidence + w[likenessInputs+i]*(1-p.Profile.Evidence))
	}
	return shift, title
}
