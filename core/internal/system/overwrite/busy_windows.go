package overwrite

import (
	"errors"

	"golang.org/x/sys/windows"
)

// InUse reports whether an error says that another program has the file open.
func InUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
