// Command streamcorpus times the StreamCorpus reader beside xz -dc on the same
// chunks. Speeds are in decompressed bytes.
//
//	go run ./bench/streamcorpus ../shared/data/streamcorpus/*.xz
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

func main() {
	repeats := flag.Int("repeats", 7, "how many timings each median is taken from")
	flag.Parse()
	if flag.NArg() == 0 || *repeats < 1 {
		log.Fatal("usage: streamcorpus [-repeats N] CHUNK.sc.xz...")
	}
	files, err := input.Files(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "chunk\tMB\tdocuments\txz -dc MB/s\t1 core MB/s\tratio\t%d cores MB/s\t\n", runtime.NumCPU())
	for _, file := range files {
		if err := compare(table, filepath.Base(file), []string{file}, *repeats); err != nil {
			log.Fatal(err)
		}
	}
	if err := compare(table, "all", files, *repeats); err != nil {
		log.Fatal(err)
	}
	table.Flush()
}

func compare(table io.Writer, name string, files []string, repeats int) error {
	var size byteCounter
	if err := decompress(files, &size); err != nil {
		return err
	}
	var summary stream.Summary
	read := func(cores int) (err error) {
		runtime.GOMAXPROCS(cores)
		summary, err = stream.Read(context.Background(), files, stream.Options{}, func(*stream.Document) error { return nil })
		return err
	}
	contenders := []func() error{
		func() error { return decompress(files, nil) },
		func() error { return read(1) },
		func() error { return read(runtime.NumCPU()) },
	}
	// They take turns, so that a busy moment does not fall on one alone.
	speeds := make([][]float64, len(contenders))
	megabytes := float64(size) / 1e6
	for range repeats {
		for i, run := range contenders {
			start := time.Now()
			if err := run(); err != nil {
				return err
			}
			speeds[i] = append(speeds[i], megabytes/time.Since(start).Seconds())
		}
	}
	xz, one, all := median(speeds[0]), median(speeds[1]), median(speeds[2])
	_, err := fmt.Fprintf(table, "%s\t%.1f\t%d\t%.0f\t%.0f\t%.2f\t%.0f\t\n", name, megabytes, summary.Documents, xz, one, one/xz, all)
	return err
}

// decompress writes to the null device if out is nil.
func decompress(files []string, out io.Writer) error {
	cmd := exec.Command("xz", append([]string{"-dc", "-T1", "--"}, files...)...)
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("xz: %w", err)
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

type byteCounter int64

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}
