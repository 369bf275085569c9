package fspath

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
)

// ToURI returns the file URI of an absolute path.
func ToURI(path string) string {
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if share, remote := strings.CutPrefix(uri.Path, "//"); remote {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
	}
	uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	return uri.String()
}

// FromURI returns the path in a file URI.
func FromURI(uri *url.URL) string {
	if runtime.GOOS == "windows" && uri.Host != "" && uri.Host != "localhost" {
		return filepath.Clean("//" + uri.Host + uri.Path)
	}
	return filepath.Clean(Native("", uri.Path))
}
