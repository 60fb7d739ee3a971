package wiki

import "context"

// Article is Articles for one page.
func (c *Client) Article(ctx context.Context, ref Ref) (*Article, error) {
	result := c.Articles(ctx, []Ref{ref})[0]
	return result.Article, result.Err
}

// Refresh is RefreshAll for one page.
func (c *Client) Refresh(ctx context.Context, ref Ref) (*Article, error) {
	result := c.RefreshAll(ctx, []Ref{ref})[0]
	return result.Article, result.Err
}
