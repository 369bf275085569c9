package files

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/notebook"
)

const (
	pdfMark = "%PDF-"
	// A page costs up to tokensPerPage, and a PDF may fill half of the window.
	tokensPerPage, maxPages = 3000, 100
	pdfAdvice               = "get its text with a command such as: pdftotext -layout -f 1 -l 20 FILE -"
)

// pdf returns the size bytes in r as a document for the model, or says how else to read it.
func (c Config) pdf(r io.Reader, size int64) (event.Result, error) {
	switch {
	case !c.PDFs:
		return event.Result{}, fmt.Errorf("it is a PDF, which this model does not take; %s", pdfAdvice)
	case size > maxSentBytes:
		return event.Result{}, fmt.Errorf("it is a PDF of %d bytes, which is too large to send; %s", size, pdfAdvice)
	}
	data, err := io.ReadAll(io.LimitReader(r, maxSentBytes))
	if err != nil {
		return event.Result{}, err
	}
	// This misses pages in compressed object streams, which the provider then counts.
	pages := len(regexp.MustCompile(`/Type\s*/Page\b`).FindAllIndex(data, -1))
	if pages > maxPages || c.Window > 0 && pages*tokensPerPage > c.Window/2 {
		return event.Result{}, fmt.Errorf("it is a PDF of %d pages, which is too long to send; %s", pages, pdfAdvice)
	}
	return event.Result{
		Status: event.StatusSuccess,
		Header: fmt.Sprintf("PDF of %d bytes", size),
		Images: []event.Image{{MediaType: event.MediaPDF, Data: data}},
	}, nil
}

// cellsOf returns a notebook's cells as text or, if it does not parse, the file as it is.
func (c Config) cellsOf(r io.Reader) (text *bufio.Reader, parsed bool, err error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, false, err
	}
	shown := string(data)
	if cells, err := notebook.Parse(shown); err == nil && len(cells) > 0 {
		shown, parsed = notebook.Show(cells, c.Mask.Hide), true
	}
	return bufio.NewReaderSize(strings.NewReader(shown), bufferSize), parsed, nil
}
