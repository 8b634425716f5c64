package serve

import "golang.org/x/sys/windows"

const errPortInUse = windows.WSAEADDRINUSE
