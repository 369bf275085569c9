//go:build !unix

package sidecopy

const noFollow = 0
