package store

// teamStep adds the project's lists and its editors.
const teamStep = ``
