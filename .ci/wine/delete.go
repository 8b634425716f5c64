// This file joins the command, by overlay.json, only in the build that is tested under Wine.
// Go removes a folder's files by a call of Windows 10, and turns to an older one where Windows
// says that it is not supported. Wine 8 says so in a way that Go does not know.

package main

import _ "unsafe" // for go:linkname

//go:linkname deletesByOlderCall internal/syscall/windows.TestDeleteatFallback
var deletesByOlderCall bool

func init() { deletesByOlderCall = true }
