package web

// editRoutes lists the requests about sources' standing and about edits to articles.
func editRoutes(_ *site) []route {
	return []route{}
}
