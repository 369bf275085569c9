package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

const maxMetadata = 1 << 20

// An oldIssuer is the transport for signing in to a server of the 2025-03-26
// revision. Such a server keeps the metadata of its authorization server at its
// own root, and may name an issuer below that root, which the SDK would refuse.
// The origin is the same, so the SDK is told that the issuer is the root.
type oldIssuer struct {
	next http.RoundTripper
	// root is the MCP server's scheme and host, and named the issuer that was replaced.
	root, named string
}

func (o *oldIssuer) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := o.next.RoundTrip(r)
	if err != nil || r.URL.String() != o.root+"/.well-known/oauth-authorization-server" {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMetadata))
	if err != nil {
		return nil, err
	}
	var metadata map[string]json.RawMessage
	var issuer string
	if json.Unmarshal(body, &metadata) == nil && json.Unmarshal(metadata["issuer"], &issuer) == nil && strings.HasPrefix(issuer, o.root+"/") {
		o.named = issuer
		metadata["issuer"], _ = json.Marshal(o.root) // text can be encoded
		body, _ = json.Marshal(metadata)             // and so can what was decoded
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

// asTold returns the issuer of an authorization response as the SDK knows it.
func (o *oldIssuer) asTold(issuer string) string {
	if issuer != "" && issuer == o.named {
		return o.root
	}
	return issuer
}
