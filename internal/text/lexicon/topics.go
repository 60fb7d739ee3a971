package lexicon

// Use is one term of a weighted sum of topic vectors: a Word.Topic, which must not be 0, and its weight.
type Use struct{ Topic, Weight int32 }

// SumTopics adds up the topic vectors of words, each times its weight.
func (l *Lexicon) SumTopics(uses []Use) (sum [Topics]int32) {
	sumVectors(&sum, l.vectors, uses)
	return sum
}

func sumVectorsPlainly(sum *[Topics]int32, vectors []byte, uses []Use) {
	for _, use := range uses {
		for i, value := range (*[Topics]byte)(vectors[(use.Topic-1)*Topics:]) {
			sum[i] += use.Weight * int32(int8(value))
		}
	}
}
