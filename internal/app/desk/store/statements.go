package store

import (
	"context"
	"database/sql"
	"sync"
)

// maxStatements bounds the prepared statements, since the queries for lists have many forms.
const maxStatements = 400

// statements keeps prepared statements. A page asks several questions for each of its rows, and preparing a change to a row, with
// its triggers, takes longer than making it.
type statements struct {
	mu      sync.Mutex
	byQuery map[string]*sql.Stmt
	// missed are the queries that are yet to be prepared. A transaction cannot do that, as it has the writer's only connection.
	missed []string
}

// find returns nil if the query is to run unprepared, which also reports any error in it.
func (s *statements) find(query string) *sql.Stmt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byQuery == nil {
		s.byQuery = map[string]*sql.Stmt{}
	}
	statement, known := s.byQuery[query]
	if !known && len(s.byQuery) < maxStatements {
		s.byQuery[query], s.missed = nil, append(s.missed, query)
	}
	return statement
}

// prepareMissed prepares the queries that find did not have.
func (s *statements) prepareMissed(ctx context.Context, db *sql.DB) {
	s.mu.Lock()
	missed := s.missed
	s.missed = nil
	s.mu.Unlock()
	for _, query := range missed {
		statement, err := db.PrepareContext(ctx, query)
		s.mu.Lock()
		if s.byQuery[query] = statement; err != nil {
			delete(s.byQuery, query)
		}
		s.mu.Unlock()
	}
}
