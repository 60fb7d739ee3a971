package store

// seenStep lets the keys of items that no feed lists any more be forgotten.
const seenStep = ``
