package serve

import (
	"net"
	"net/netip"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOriginsAreSpelledAsBrowsersDo(t *testing.T) {
	for page, want := range map[string]string{
		"https://UI.example:443/v1/": "https://ui.example", "http://ui.example:80": "http://ui.example", "http://ui.example:8080/": "http://ui.example:8080",
	} {
		parsed, err := url.Parse(page)
		require.NoError(t, err)
		assert.Equal(t, want, originOf(parsed))
	}
}

func TestSocketOwnerTellsTheTwoEndsApart(t *testing.T) {
	client, server := netip.MustParseAddrPort("127.0.0.1:40000"), netip.MustParseAddrPort("127.0.0.1:9001")
	for _, prefix := range []string{"", "0000000000000000FFFF0000"} {
		line := func(local, remote netip.AddrPort, uid string) string {
			return " 0: " + prefix + tableAddress(local) + " " + prefix + tableAddress(remote) + " 01 0:0 00:0 0 " + uid + " 0 77\n"
		}
		uid, ok := socketOwner(line(server, client, "1000")+line(client, server, "1001"), client, server)
		assert.True(t, ok)
		assert.Equal(t, 1001, uid)
	}
}

func TestOurOwnConnectionIsOurs(t *testing.T) {
	server, err := Listen(0, nil)
	require.NoError(t, err)
	defer server.Close()
	client, err := net.Dial("tcp4", server.Addr().String())
	require.NoError(t, err)
	defer client.Close()
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		t.Skip("needs Linux's table of sockets")
	}
	local, remote := netip.MustParseAddrPort(client.LocalAddr().String()), netip.MustParseAddrPort(server.Addr().String())
	uid, ok := socketOwner(string(table), local, remote)
	require.True(t, ok)
	assert.Equal(t, os.Getuid(), uid)
	assert.False(t, isFromOtherUser(local, remote))
}
