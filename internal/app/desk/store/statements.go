package store

import (
	"context"
	"database/sql"
	"sync"
)

// maxStatements bounds the prepared statements, since some queries are built for each request.
const maxStatements = 200

// statements keeps the readers' prepared statements. A page asks several questions for each of its rows.
type statements struct {
	mu      sync.Mutex
	byQuery map[string]*sql.Stmt
}

// get returns nil if the query is to run unprepared, which also reports any error in it.
func (s *statements) get(ctx context.Context, db *sql.DB, query string) *sql.Stmt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byQuery == nil {
		s.byQuery = map[string]*sql.Stmt{}
	}
	if s.byQuery[query] == nil && len(s.byQuery) < maxStatements {
		s.byQuery[query], _ = db.PrepareContext(ctx, query)
	}
	return s.byQuery[query]
}
