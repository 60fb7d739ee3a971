package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/citestream/citestream/internal/wiki"
)

// ArticleList is a list on the wiki whose articles the desk watches. Each entity's record says which lists it is on.
type ArticleList struct {
	ID int64 `json:"id"`
	wiki.List
	// Wiki is the address of the list's wiki, which alone may get its token.
	Wiki string `json:"wiki"`
	// Read is when the wiki last gave the list, and Articles how many it had.
	Read     time.Time `json:"read"`
	Articles int       `json:"articles"`
	// Tried is when the wiki was last asked, and Problem why that changed nothing.
	Tried   time.Time `json:"tried"`
	Problem string    `json:"problem,omitempty"`
}

const listPrefix = "list/"

// ArticleLists returns the lists, the oldest first.
func (s *Store) ArticleLists(ctx context.Context) (lists []ArticleList, err error) {
	err = s.each(ctx, "SELECT value FROM settings WHERE name GLOB '"+listPrefix+"*' ORDER BY length(name), name", nil, func(rows *sql.Rows) error {
		lists = append(lists, ArticleList{})
		return rows.Scan(decoded{&lists[len(lists)-1]})
	})
	return lists, err
}

// PutArticleList adds a list, or replaces the one with its id.
func (tx *Tx) PutArticleList(list ArticleList) { tx.Set(fmt.Sprint(listPrefix, list.ID), list) }

// DropArticleList deletes a list.
func (tx *Tx) DropArticleList(id int64) {
	tx.exec("DELETE FROM settings WHERE name = ?", fmt.Sprint(listPrefix, id))
}
