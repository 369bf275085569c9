// Package clipboard reads an image from the system's clipboard, which no terminal passes on.
package clipboard

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const timeout = 10 * time.Second

// A reader is a program that prints the clipboard as a PNG.
type reader struct {
	argv []string
	// decode is nil if the program prints the bytes themselves.
	decode func(printed string) ([]byte, error)
}

const windowsScript = `Add-Type -AssemblyName System.Windows.Forms; $s = New-Object IO.MemoryStream;` +
	` [Windows.Forms.Clipboard]::GetImage().Save($s, [Drawing.Imaging.ImageFormat]::Png); [Convert]::ToBase64String($s.ToArray())`

func readerFor(getenv func(string) string) (reader, error) {
	switch {
	case runtime.GOOS == "darwin":
		return reader{[]string{"osascript", "-e", "the clipboard as «class PNGf»"}, func(printed string) ([]byte, error) {
			return hex.DecodeString(strings.TrimSuffix(strings.TrimPrefix(printed, "«data PNGf"), "»"))
		}}, nil
	case runtime.GOOS == "windows", getenv("WSL_DISTRO_NAME") != "":
		return reader{[]string{"powershell.exe", "-NoProfile", "-STA", "-Command", windowsScript}, base64.StdEncoding.DecodeString}, nil
	case getenv("WAYLAND_DISPLAY") != "":
		return reader{argv: []string{"wl-paste", "--type", "image/png"}}, nil
	case getenv("DISPLAY") != "":
		return reader{argv: []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}}, nil
	}
	return reader{}, errors.New("there is no clipboard on this machine; copy the image here, and attach it with @PATH")
}

// Image returns the clipboard's image as a PNG.
func Image(ctx context.Context, getenv func(string) string) ([]byte, error) {
	r, err := readerFor(getenv)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	image, err := exec.CommandContext(ctx, r.argv[0], r.argv[1:]...).Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("pasting an image needs %s; install it, or attach a file with @PATH", r.argv[0])
	}
	if err == nil && r.decode != nil {
		image, err = r.decode(strings.TrimSpace(string(image)))
	}
	if err != nil || !bytes.HasPrefix(image, []byte("\x89PNG")) {
		return nil, errors.New("the clipboard holds no image; paste text with your terminal's own key")
	}
	return image, nil
}
