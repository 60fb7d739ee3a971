package filter

// WithoutScreen returns a copy of the model whose machine scores every pair.
func (m *Model) WithoutScreen() *Model {
	plain := *m
	plain.Screen = nil
	return &plain
}
