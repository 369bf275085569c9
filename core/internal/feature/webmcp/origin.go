package webmcp

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// ParseOrigins returns each origin as a browser spells it in the Origin header.
func ParseOrigins(texts ...string) (origins []string, err error) {
	for _, text := range texts {
		origin, ok := parseOrigin(strings.ToLower(text))
		if !ok {
			return nil, fmt.Errorf("%.200q is not an exact origin; give a scheme, an ASCII host and perhaps a port, as in http://localhost:5173, with no wildcard, path or final slash", text)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

func parseOrigin(text string) (origin string, ok bool) {
	u, err := url.Parse(text)
	if err != nil || text != u.Scheme+"://"+u.Host || u.Hostname() == "" || strings.Trim(u.Host, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != "" {
		return "", false
	}
	usual, ok := map[string]uint64{"http": 80, "https": 443}[u.Scheme]
	if !ok || u.Port() == "" {
		return text, ok && !strings.HasSuffix(text, ":")
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	origin = strings.TrimSuffix(text, ":"+u.Port())
	if port != usual {
		origin += ":" + strconv.FormatUint(port, 10)
	}
	return origin, err == nil && port > 0
}
