package stream_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/citestream/citestream/stream"
)

func ExampleMap() {
	countWords := func(doc *stream.Document) int { return len(strings.Fields(doc.Text)) }
	words := 0
	summary, err := stream.Map(context.Background(), []string{"testdata/one.jsonl"}, stream.Options{}, countWords, func(n int) error {
		words += n
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Documents, "document,", words, "words")
	// Output: 1 document, 2 words
}
