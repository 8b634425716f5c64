package serve

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// isFromOtherUser reports whether the client's end of a loopback connection belongs to
// neither our user nor root, who relays for containers. Only Linux tells; elsewhere it is false.
func isFromOtherUser(client, server netip.AddrPort) bool {
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path)
		if uid, ok := socketOwner(string(table), client, server); ok {
			return uid != os.Getuid() && uid != 0
		}
	}
	return false
}

// socketOwner finds a socket by its two ends in one of the kernel's tables.
func socketOwner(table string, local, remote netip.AddrPort) (uid int, ok bool) {
	const localColumn, remoteColumn, uidColumn = 1, 2, 7
	localText, remoteText := tableAddress(local), tableAddress(remote)
	for line := range strings.Lines(table) {
		columns := strings.Fields(line)
		// In the IPv6 table an IPv4 address is the end of the column.
		if len(columns) > uidColumn && strings.HasSuffix(columns[localColumn], localText) && strings.HasSuffix(columns[remoteColumn], remoteText) {
			uid, err := strconv.Atoi(columns[uidColumn])
			return uid, err == nil
		}
	}
	return 0, false
}

func tableAddress(address netip.AddrPort) string {
	ip := address.Addr().As4()
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(ip[:]), address.Port())
}
