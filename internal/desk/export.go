package desk

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// WriteJudgments writes the judgments in the TREC layout of 2013.
func (d *Desk) WriteJudgments(ctx context.Context, w io.Writer) error {
	rows, err := d.Store.Judged(ctx)
	if err != nil {
		return err
	}
	return writeJudgments(w, rows)
}

func writeJudgments(w io.Writer, rows []store.Row) error {
	writer, err := trec.NewRunWriter(w, trec.Header{TeamID: "citestream", SystemID: "curator", RunType: "manual"}, trec.Layout2013)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = writer.Write(trec.Row{StreamID: rows[i].StreamID, Entity: rows[i].Entity, Confidence: trec.MaxConfidence, Level: *rows[i].Level})
	}
	return err
}

// Export writes a zip archive of all that trainer fit needs to learn from the
// judgments, and the command. Only a desk that is Watching has the documents.
func (d *Desk) Export(ctx context.Context, w io.Writer) error {
	rows, err := d.Store.Judged(ctx)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return Refusef("there are no judgments to export yet")
	}
	list := d.Roster().judgedIn(rows)
	archive := zip.NewWriter(w)
	add := func(name string, write func(io.Writer) error) {
		var file io.Writer
		if err == nil {
			file, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		}
		if err == nil {
			err = write(file)
		}
	}
	add("judgments.tsv", func(w io.Writer) error { return writeJudgments(w, rows) })
	add("entities.jsonl", func(w io.Writer) error { return entities.WriteJSONLines(w, list) })
	documents, note := "DOCS", "\nDOCS stands for the documents that the stream was read from.\n"
	if d.Mode == Watching {
		documents, note = "documents.jsonl", ""
		add(documents, func(w io.Writer) error {
			return d.Store.TrainingDocuments(ctx, func(doc *stream.Document) error {
				_, err := w.Write(append(doc.AppendJSON(nil), '\n'))
				return err
			})
		})
	}
	add("README.txt", func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "To train a model on these judgments:\n\n"+
			"trainer fit --docs %s --entities entities.jsonl --judgments judgments.tsv --train-until %s --scenario central --refine --out central.model\n%s",
			documents, rows[len(rows)-1].Time.AddDate(0, 0, 1).Format(time.DateOnly), note)
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}
