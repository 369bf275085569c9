package event

import quick "github.com/segmentio/encoding/json"

// withFormerFields completes a record from the fields that only the first release
// wrote. data is the record as the log holds it.
func withFormerFields(record Record, data []byte) (Record, error) {
	var former struct {
		Code         bool `json:"code"`
		FailedBefore bool `json:"failed_before"`
	}
	switch r := record.(type) {
	case FilesChanged:
		if len(r.Changes) == 0 {
			// A change to code that names no file meant that any file may have changed.
			err := quick.Unmarshal(data, &former)
			r.Unknown = r.Unknown || former.Code
			return r, err
		}
	case Receipt:
		if r.Verification == VerificationFailed {
			err := quick.Unmarshal(data, &former)
			if former.FailedBefore {
				r.Verification = FailedBefore
			}
			return r, err
		}
	}
	return record, nil
}
