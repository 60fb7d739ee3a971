package stream

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http/httputil"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// A WARC record (ISO 28500) is a line "WARC/1.x", a header as in HTTP, and a
// block of Content-Length bytes. The block of a "response" is an HTTP response,
// that of a "resource" is a file, and that of a "conversion", in WET, is text.
//
// The reader is hand-written because gowarc holds a header line of any length in memory.

const (
	warcMagic      = "WARC/"
	maxHeaderBytes = 1 << 20
	// maxWETTitle is the longest first line that is taken for a title.
	maxWETTitle = 300
)

func (s *fileReader) splitWARC(file *bufio.Reader) {
	for number := 1; ; number++ {
		first, header, err := readHeader(file)
		if errors.Is(err, io.EOF) {
			return
		}
		var length int64
		if err == nil || first != "" && !strings.HasPrefix(first, warcMagic) {
			length, err = blockLength(first, header)
		}
		if err != nil {
			s.reject(number, err)
			return
		}
		block := &io.LimitedReader{R: file, N: length}
		d, problem := readBlock(header, block)
		if _, err := io.CopyN(io.Discard, block, block.N); err != nil {
			s.reject(number, unexpected(err))
			return
		}
		if problem != nil {
			s.reject(number, problem)
		} else if d != nil {
			s.addDraft(number, d)
		}
	}
}

func blockLength(first string, header textproto.MIMEHeader) (int64, error) {
	if !strings.HasPrefix(first, warcMagic) {
		return 0, fmt.Errorf("a WARC record cannot start with %.30q; the Content-Length before it may be wrong", first)
	}
	length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil || length < 0 || length > maxDeclaredLength {
		return 0, fmt.Errorf("it declares a WARC Content-Length of %.30q, and the limit is %d", header.Get("Content-Length"), maxDeclaredLength)
	}
	return length, nil
}

// readHeader reads the first line that is not blank and the fields after it.
// Unlike textproto it passes over the malformed lines that servers send.
func readHeader(r *bufio.Reader) (first string, header textproto.MIMEHeader, err error) {
	header = textproto.MIMEHeader{}
	var line []byte
	for size := 0; ; {
		part, err := r.ReadSlice('\n')
		size += len(part)
		if size > maxHeaderBytes {
			return first, nil, fmt.Errorf("a header is longer than the limit of %d bytes", maxHeaderBytes)
		}
		line = append(line, part...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		text := string(bytes.TrimSpace(line))
		line = line[:0]
		switch {
		case err != nil && first+text != "":
			return first, nil, unexpected(err)
		case err != nil:
			return "", nil, err
		case first == "":
			first = text
		case text == "":
			return first, header, nil
		default:
			name, value, _ := strings.Cut(text, ":")
			header.Add(name, strings.TrimSpace(value))
		}
	}
}

// readBlock returns neither a draft nor an error for a record that is about
// another one, such as a request.
func readBlock(header textproto.MIMEHeader, block io.Reader) (*draft, error) {
	kind, contentType := strings.ToLower(header.Get("WARC-Type")), header.Get("Content-Type")
	if kind != "response" && kind != "resource" && kind != "conversion" {
		return nil, nil
	}
	var response textproto.MIMEHeader
	if strings.HasPrefix(contentType, "application/http") {
		buffered := bufio.NewReader(block)
		status, fields, err := readHeader(buffered)
		if err != nil {
			return nil, faultf(reasonMalformed, "bad HTTP response: %w", err)
		}
		if _, code, _ := strings.Cut(status, " "); !strings.HasPrefix(code, "2") {
			return nil, errNotText
		}
		response, block, contentType = fields, buffered, fields.Get("Content-Type")
	}
	d, ok := pageDraft(contentType)
	if !ok {
		return nil, errNotText
	}
	var err error
	d.page, err = readAtMost(block, MaxDocumentBytes)
	if err != nil {
		return nil, err
	}
	d.page, err = decodeBody(d.page, response)
	if err != nil {
		return nil, err
	}
	d.archived = true
	d.fields[fieldURL] = escapeInvalid([]byte(strings.Trim(header.Get("WARC-Target-URI"), "<>")))
	d.fields[fieldTime] = []byte(header.Get("WARC-Date"))
	if kind == "conversion" && d.plain {
		// Common Crawl puts the page's title on the first line.
		d.fields[fieldText], d.page = d.page, nil
		if title, text, _ := bytes.Cut(d.fields[fieldText], []byte("\n")); len(title) <= maxWETTitle && len(bytes.TrimSpace(text)) > 0 {
			d.fields[fieldTitle], d.fields[fieldText] = title, text
		}
	}
	return d, nil
}

// pageDraft reports whether a Content-Type is one that may hold an article.
func pageDraft(contentType string) (*draft, bool) {
	_, parameters, _ := mime.ParseMediaType(contentType) // bad parameters only lose the charset
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	media = strings.TrimSpace(media)
	d := &draft{charset: parameters["charset"], plain: media == "text/plain"}
	return d, d.plain || media == "" || strings.Contains(media, "html")
}

// decodeBody undoes the codings of an HTTP response. Some crawlers have done
// so and kept the header, and many cut a long body short.
func decodeBody(body []byte, response textproto.MIMEHeader) ([]byte, error) {
	if strings.EqualFold(response.Get("Transfer-Encoding"), "chunked") {
		if joined, err := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); err == nil || len(joined) > 0 {
			body = joined
		}
	}
	var content io.ReadCloser
	var err error
	switch coding := strings.ToLower(response.Get("Content-Encoding")); coding {
	case "gzip", "x-gzip", "zstd":
		content, err = input.Decompress(bytes.NewReader(body))
	case "deflate":
		content, err = zlib.NewReader(bytes.NewReader(body))
	case "br":
		content = io.NopCloser(brotli.NewReader(bytes.NewReader(body)))
	default:
		return body, nil
	}
	if err == nil {
		defer content.Close()
		body, err = readAtMost(content, MaxDocumentBytes)
	}
	switch {
	case err == nil, errors.Is(err, errTooLarge):
		return body, err
	case content != nil && len(body) > 0 && errors.Is(err, io.ErrUnexpectedEOF):
		return body, nil
	}
	return nil, faultf(reasonMalformed, "cannot undo the Content-Encoding: %w", err)
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, errTooLarge
	}
	return data, err
}
