// Command encoder runs all-MiniLM-L6-v2 beside ONNX Runtime on the same
// sentences. It fails if the vectors differ, and prints the speeds and our memory.
//
//	go run ./bench/encoder [-int8] -python venv/bin/python
//
// That Python needs onnxruntime, tokenizers 0.22 and huggingface_hub, and onnx and sympy for -int8.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/bench/internal/timing"
	"github.com/citestream/citestream/encoder"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
)

//go:embed peer.py
var peerScript string

const (
	model     = "sentence-transformers/all-MiniLM-L6-v2"
	tolerance = 1e-4
)

// awkward holds texts that a tokenizer is likely to get wrong.
var awkward = []string{
	"", "Zoë Ångström's café — naïve “quotes” … ½ €5.3m", "北京 is the capital; 서울 is not. Привет, мир!",
	"tab\tand\u00a0space\u200b\x07 ☃ 🙂",
	strings.Repeat("x", 150), strings.Repeat("A sentence that goes on, ", 100),
}

type result struct {
	Seconds float64
	Vectors [][]float32
}

func main() {
	data := flag.String("data", "../shared/data", "the folder of data sets")
	python := flag.String("python", "python3", "a Python that has the peer")
	count := flag.Int("sentences", 1000, "how many sentences of the BBC stream to encode")
	repeats := flag.Int("repeats", 3, "how many timings each median is taken from")
	quantised := flag.Bool("int8", false, "time the built-in Central model's transformer instead, beside ONNX Runtime's 8-bit one")
	flag.Parse()
	race := run
	if *quantised {
		race = raceInt8
	}
	if err := race(context.Background(), *data, *python, *count, max(1, *repeats)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, data, python string, count, repeats int) error {
	texts := slices.Clone(awkward)
	_, err := stream.Read(ctx, []string{filepath.Join(data, "bbc/documents.jsonl.gz")}, stream.Options{}, func(doc *stream.Document) error {
		// One sentence a story, since some stories are repeated and a repeat would come from our cache.
		if list := words.Sentences("", doc.Text); len(texts) < count && len(list) > 0 && !slices.Contains(texts, list[len(list)/2]) {
			texts = append(texts, strings.Clone(list[len(list)/2]))
		}
		return nil
	})
	if err != nil {
		return err
	}
	ours := func() (r result, err error) {
		debug.FreeOSMemory() // Return the previous round's model to the system.
		e, err := encoder.Open(ctx, model, encoder.Options{})
		if err != nil {
			return r, err
		}
		r.Seconds = timing.Seconds(func() { r.Vectors, err = e.Encode(ctx, texts) })
		return r, err
	}
	peer := func() (r result, err error) {
		err = runPeer(python, peerScript, texts, &r)
		return r, err
	}
	results, err := timing.Turns(repeats, ours, peer)
	if err != nil {
		return err
	}
	return report(texts, results[0], results[1])
}

func report(texts []string, ours, peer []result) error {
	largest := 0.0
	for i, vector := range peer[0].Vectors {
		for k, x := range vector {
			largest = max(largest, math.Abs(float64(x-ours[0].Vectors[i][k])))
		}
		if !(largest <= tolerance) {
			return fmt.Errorf("the vector of %.80q differs from ONNX Runtime's by %.2g", texts[i], largest)
		}
	}
	speed := func(r result) float64 { return float64(len(texts)) / r.Seconds }
	a, b := timing.Median(ours, speed), timing.Median(peer, speed)
	fmt.Printf("%d sentences on %d cores; the largest difference in a component is %.1g\n",
		len(peer[0].Vectors), runtime.GOMAXPROCS(0), largest)
	fmt.Printf("sentences a second: ours %.0f, ONNX Runtime %.0f, ratio %.2f\n", a, b, a/b)
	status, _ := os.ReadFile("/proc/self/status") // only Linux has it
	if match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); match != nil {
		kilobytes, _ := strconv.Atoi(string(match[1]))
		fmt.Printf("our peak memory: %d MB\n", kilobytes*1024/1e6)
	}
	return nil
}
