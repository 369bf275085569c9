//go:build !linux

package overwrite

import "errors"

// copyAttributes fails, as access control lists are out of reach here. A file
// keeps them by being written in place.
func copyAttributes(_, _ string) error { return errors.ErrUnsupported }
