package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime/metrics"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	// maxPage bounds a body once it is decompressed.
	maxPage = 16 << 20
	// maxTree bounds the memory of a parsed page, and maxWeight its Markdown.
	maxTree, maxWeight = 256 << 20, 64 << 20
	// spareCells is how many cells the spans of even the smallest table may add.
	spareCells = 1000
)

var errIntricate = errors.New("its HTML would take too much memory to convert; download it with a command")

// readPage returns a response's body as text.
func readPage(ctx context.Context, r *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxPage+1))
	if err != nil {
		return "", err
	}
	if len(body) > maxPage {
		return "", fmt.Errorf("it is over %d MiB; download it with a command", maxPage>>20)
	}
	label, sniffed := r.Header.Get("Content-Type"), http.DetectContentType(body)
	// With nothing declared, the guess looks at only the first kilobyte.
	if encoding, _, certain := charset.DetermineEncoding(body, label); certain || !utf8.Valid(body) {
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	kind, _, _ := strings.Cut(strings.ToLower(cmp.Or(label, sniffed)), ";")
	text := strings.TrimPrefix(string(body), textfile.BOM)
	kind = strings.TrimSpace(kind)
	switch {
	case textfile.Binary(body) || sniffed == "application/pdf":
		return "", fmt.Errorf("it is not text (%.60s); download it with a command", kind)
	case kind == "text/html" || kind == "application/xhtml+xml":
		return convert(ctx, text, r.Request.URL)
	}
	return text, nil
}

// convert returns when ctx ends, which the converter cannot.
func convert(ctx context.Context, page string, from *url.URL) (string, error) {
	var text string
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer crash.Recover(ctx)
		text, err = markdown(ctx, page, from)
	}()
	select {
	case <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// A ration feeds the parser a little at a time, while the heap is under a ceiling.
// The parser reopens every unclosed tag in each paragraph, so a page's size says
// nothing of its tree's, and only its reader can stop it.
type ration struct {
	ctx     context.Context
	page    io.Reader
	ceiling uint64
}

func (r ration) Read(p []byte) (int, error) {
	if heap() > r.ceiling {
		return 0, errIntricate
	}
	n, err := r.page.Read(p[:min(len(p), 512)])
	return n, cmp.Or(r.ctx.Err(), err)
}

func heap() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// weight estimates the size of a node's Markdown. Each enclosing quote, list or
// emphasis may mark every line, and each link may repeat the page's address.
func weight(n *html.Node, marks, address int) int {
	total := len(n.Data) + marks*(1+strings.Count(n.Data, "\n"))
	for _, a := range n.Attr {
		total += len(a.Val)
		if a.Key == "href" || a.Key == "src" {
			total += address
		}
	}
	if n.Data == "table" {
		total += 3 * spareCells
	}
	if n.Data != "div" && n.Data != "span" {
		marks += 4
	}
	for child := range n.ChildNodes() {
		total += weight(child, marks, address)
	}
	return total
}

func markdown(ctx context.Context, page string, from *url.URL) (string, error) {
	document, err := html.Parse(ration{ctx, strings.NewReader(page), heap() + maxTree})
	if err != nil {
		return "", err
	}
	for _, n := range dom.AllNodes(document) {
		// An inline picture is pages of base64, and neither of the others is shown.
		if strings.HasPrefix(dom.GetAttributeOr(n, "src", ""), "data:") || n.Type == html.ElementNode && (n.Data == "svg" || n.Data == "template") {
			dom.RemoveNode(n)
		} else if dom.NodeName(n) == "table" && sprawls(n) {
			n.Data = "div"
		}
	}
	if weight(document, 0, len(from.String())) > maxWeight {
		return "", errIntricate
	}
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(document, converter.WithDomain(from.String()))
	return string(text), err
}

// sprawls reports whether a table's grid would dwarf its markup. The converter
// fills in every span and short row, so a few bytes could take all memory.
func sprawls(table *html.Node) bool {
	span := func(cell *html.Node, name string) int {
		n, _ := strconv.Atoi(dom.GetAttributeOr(cell, name, ""))
		return min(max(n, 1), maxPage)
	}
	nodes := dom.AllNodes(table)
	budget, row, widest, widths := spareCells+10*len(nodes), 0, 0, map[int]int{}
	for _, n := range nodes {
		if dom.NodeName(n) == "tr" {
			row++
		} else if name := dom.NodeName(n); name == "td" || name == "th" {
			for below := range span(n, "rowspan") {
				widths[row+below] += span(n, "colspan")
				widest = max(widest, widths[row+below])
				if widest*max(row, len(widths)) > budget {
					return true
				}
			}
		}
	}
	return widest*row > budget
}
