package web

import (
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// Feature adds web_fetch.
func Feature(h *feature.Host) (feature.Feature, error) {
	options := h.Env().Options
	fetch := New(Config{UserAgent: "vtcode/" + options.VersionOrDev(), Private: hosts.Private, Proxy: options.Proxy})
	return feature.Feature{Tools: func(*feature.Env) []feature.Tool { return feature.Offer(fetch) }}, nil
}
