package files

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // registers the format
	"image/jpeg"
	"image/png"
	"io"
	"runtime"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the format

	"github.com/vtcode-go/vtcode/core/event"
)

// An image stays in the conversation, so one that a provider refuses would fail
// every later request. These limits are Anthropic's, which are the tightest:
// 5 MB in base64, and 2,000 pixels a side once a request has many images.
const (
	maxSentBytes = 5_000_000 / 4 * 3
	maxSentSide  = 2000
)

// These limits bound the memory that decoding takes.
const (
	maxImageBytes  = 32 << 20
	maxImagePixels = 64_000_000
)

// largeImage has large images decoded one at a time, since each can take 500 MB.
var largeImage sync.Mutex

// Image returns the size bytes in r as an image that providers take, or says why
// they cannot be shown.
func (c Config) Image(r io.Reader, size int64) (event.Result, error) {
	var data bytes.Buffer
	r = io.TeeReader(io.LimitReader(r, maxImageBytes), &data)
	config, format, err := image.DecodeConfig(r)
	switch {
	case err != nil:
		return event.Result{}, fmt.Errorf("it is a binary file of %d bytes; inspect it with a command", size)
	case !c.Images:
		return event.Result{}, fmt.Errorf("it is a %s image, and this model does not take images", format)
	case size > maxImageBytes || int64(config.Width)*int64(config.Height) > maxImagePixels:
		return event.Result{}, fmt.Errorf("the image is over %d MiB or %d megapixels; make a smaller copy with a command",
			maxImageBytes>>20, maxImagePixels/1_000_000)
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return event.Result{}, err
	}
	if config.Width*config.Height > maxSentSide*maxSentSide {
		largeImage.Lock()
		defer largeImage.Unlock()
		defer runtime.GC() // The next one would otherwise be decoded beside this one's pixels.
	}
	picture, _, err := image.Decode(bytes.NewReader(data.Bytes()))
	if err != nil {
		return event.Result{}, fmt.Errorf("the image cannot be decoded (%w); convert it to PNG with a command", err)
	}
	result := event.Result{Status: event.StatusSuccess, Header: fmt.Sprintf("%s image, %dx%d", format, config.Width, config.Height)}
	sent := event.Image{MediaType: "image/" + format, Data: data.Bytes()}
	// Only PNG and JPEG are taken everywhere.
	if format != "png" && format != "jpeg" || size > maxSentBytes || max(config.Width, config.Height) > maxSentSide {
		small := shrink(picture)
		result.Header += fmt.Sprintf(", shown at %dx%d", small.Bounds().Dx(), small.Bounds().Dy())
		sent, err = encode(small, format == "jpeg")
	}
	result.Images = []event.Image{sent}
	return result, err
}

// shrink returns picture at a size that providers take, on white.
func shrink(picture image.Image) image.Image {
	size := picture.Bounds().Size()
	if side := max(size.X, size.Y); side > maxSentSide {
		size = size.Mul(maxSentSide).Div(side)
	}
	small := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Over, nil)
	return small
}

// encode prefers PNG, which keeps text sharp, unless the picture is a photograph
// or would be too large.
func encode(picture image.Image, photo bool) (event.Image, error) {
	var data bytes.Buffer
	if !photo {
		if err := png.Encode(&data, picture); err != nil || data.Len() <= maxSentBytes {
			return event.Image{MediaType: "image/png", Data: data.Bytes()}, err
		}
		data.Reset()
	}
	err := jpeg.Encode(&data, picture, nil)
	return event.Image{MediaType: "image/jpeg", Data: data.Bytes()}, err
}
