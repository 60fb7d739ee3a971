package vital

// Memo keeps the last result of Skim, which both the history and the features need.
type Memo struct {
	excerpt Excerpt
	reading Reading
}

// Skim applies the word model, unless the memo has the result already. A nil memo keeps nothing.
func (m *Memo) Skim(e Excerpt) Reading {
	if m == nil {
		return Skim(e)
	}
	if m.excerpt != e || e == "" {
		m.excerpt, m.reading = e, Skim(e)
	}
	return m.reading
}
