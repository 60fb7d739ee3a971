package store

import (
	"context"
	"database/sql"
)

const isBlocked = "EXISTS (SELECT 1 FROM blocked b WHERE substr('.' || rows.domain, -length(b.domain) - 1) = '.' || b.domain)"

func (tx *Tx) isBlocked(domain string) (blocked bool) {
	blocked, known := tx.blocked[domain]
	if !known {
		tx.each("SELECT "+isBlocked+" FROM (SELECT ? AS domain) AS rows", []any{domain}, func(rows *sql.Rows) error { return rows.Scan(&blocked) })
		tx.blocked[domain] = blocked
	}
	return blocked
}

// Block hides the undecided rows of a domain and its subdomains, including future ones. If block is false, it shows them again.
func (s *Store) Block(ctx context.Context, domain string, block bool) error {
	return s.Update(ctx, func(tx *Tx) error {
		if block {
			tx.exec("INSERT OR IGNORE INTO blocked VALUES (?)", domain)
		} else {
			tx.exec("DELETE FROM blocked WHERE domain = ?", domain)
		}
		tx.touch("UPDATE rows SET blocked = NOT blocked WHERE instr(domain, ?) AND blocked <> "+isBlocked+
			returningGroups, domain)
		return nil
	})
}

// Blocked returns the blocked domains, in order.
func (s *Store) Blocked(ctx context.Context) ([]string, error) {
	return collect[string](ctx, s, "SELECT domain FROM blocked ORDER BY domain")
}

// Hidden counts the stories that a blocked domain keeps out of the inbox.
type Hidden struct {
	Domain  string
	Stories int
}

// HiddenStories returns the counts for an entity, or for all that are watched, the highest first.
func (s *Store) HiddenStories(ctx context.Context, entity string) (list []Hidden, err error) {
	err = s.each(ctx, `SELECT domain, count(*) FROM rows INDEXED BY rows_blocked
		WHERE `+isHidden+` AND (?1 = '' OR entity = ?1) GROUP BY domain ORDER BY 2 DESC, domain`, []any{entity}, func(rows *sql.Rows) error {
		var hidden Hidden
		err := rows.Scan(&hidden.Domain, &hidden.Stories)
		list = append(list, hidden)
		return err
	})
	return list, err
}
