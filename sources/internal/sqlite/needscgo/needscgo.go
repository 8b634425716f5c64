// Package needscgo stops a build without cgo, with an error that says why.
package needscgo
