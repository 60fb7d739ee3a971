package extract

import "github.com/citestream/citestream/internal/plumbing/spill"

// Pack implements spill.Packer. A test in package batching fails if it leaves out a field.
func (f *Facts) Pack(p *spill.Packet) {
	r := &f.Rivals
	for _, number := range [...]*int{
		&f.Version, &f.Linked, &f.AsWord, &f.Evidence.Start, &f.Evidence.End, &r.Distinct, &r.Mentions, &r.InTitle, &r.Before, &r.Beside,
	} {
		spill.Int(p, number)
	}
	if spill.Optional(p, &f.Document) {
		f.Document.pack(p)
	}
	for i := range spill.List(p, &f.Mentions) {
		f.Mentions[i].pack(p)
	}
	spill.Hashes(p, &f.Context)
	p.Bool(&f.Person)
	spill.Text(p, &f.Evidence.Sentence)
	for i := range spill.List(p, &f.Evidence.Names) {
		spill.Text(p, &f.Evidence.Names[i])
	}
	p.Numbers(&f.Own)
	if spill.Optional(p, &f.Surroundings) {
		f.Surroundings.pack(p)
	}
	spill.Text(p, &f.Passage)
	spill.Text(p, &f.Excerpt)
}

func (d *Document) pack(p *spill.Packet) {
	spill.Text(p, &d.Source)
	spill.Text(p, &d.Language)
	for _, number := range [...]*int{&d.TitleWords, &d.Words, &d.Sentences, &d.Numbers, &d.FunctionWords} {
		spill.Int(p, number)
	}
	spill.Hashes(p, &d.Terms)
	spill.Text(p, &d.Fingerprint)
}

func (m *Mention) pack(p *spill.Packet) {
	spill.Int(p, &m.Word)
	spill.Int(p, &m.Sentence)
	spill.Int(p, &m.Form)
	spill.Int(p, &m.Doubt)
	spill.Int(p, &m.Grammar)
	p.Bool(&m.Short)
}

func (s *Surroundings) pack(p *spill.Packet) {
	spill.Hashes(p, &s.Name)
	spill.Text(p, &s.Near)
	spill.Text(p, &s.Other)
	spill.Text(p, &s.Excluded)
}
