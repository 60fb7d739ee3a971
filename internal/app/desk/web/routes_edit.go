package web

// editRoutes lists the requests about sources' standing and about edits to articles.
func editRoutes(s *site) []route {
	edits, ratings := editForms{rowViewer{s}}, ratingPages{s}
	return []route{
		{whenWatching | forEditors, "POST /rows/{id}/edit", edits.openForm},
		{whenWatching | forEditors, "POST /rows/{id}/closeness", edits.closeness},
		{whenWatching | forEditors, "POST /edits/check", edits.check},
		{whenWatching | forEditors, "POST " + uncitedPath + "/search", edits.searchFlagged},

		{always | forEditors, "GET " + ratingsPath, ratings.ratings},
		{always, "POST " + ratingsPath, ratings.saveOwn},
		{whenWatching, "POST " + ratingsPath + "/refresh", ratings.refresh},
	}
}
