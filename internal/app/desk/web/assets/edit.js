// Turns an event or a flagged sentence into a change in the wiki's edit form.
