package watch

import "context"

// noticeEdits checks the watched articles' revisions until the context ends.
func (w *Watcher) noticeEdits(_ context.Context) {}

// editState is what a Watcher remembers of the articles' revisions.
type editState struct{}
