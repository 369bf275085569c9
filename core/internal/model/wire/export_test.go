package wire

import "net/http"

// UseTransport makes the server's requests go to rt instead of the network.
func (s *Server) UseTransport(rt http.RoundTripper) { s.client = &http.Client{Transport: rt} }
