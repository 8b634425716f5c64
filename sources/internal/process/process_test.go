package process

import "testing"

func TestName(t *testing.T) {
	for _, c := range []struct {
		words []string
		want  string
	}{
		{nil, ""},
		{[]string{""}, ""},
		{[]string{"./pot", "--key=SECRET.py"}, "pot"},
		{[]string{"./pot", "SECRET.py"}, "pot"},
		{[]string{"./pot --url https://example.org/SECRET"}, "pot"},
		{[]string{"/usr/bin/python3.12", "-u", "/src/train.py", "SECRET.py"}, "python3.12 train.py"},
		{[]string{"python", "-c", "SECRET.py"}, "python"},
		{[]string{"python", "--key=/SECRET.py"}, "python"},
		{[]string{"python", "-m", "serve", "SECRET.py"}, "python"},
		{[]string{`C:\bin\pot.exe`, "4"}, "pot.exe"},
		{[]string{"TOKEN=a/SECRET", "pot"}, ""},
	} {
		if got := Name(c.words); got != c.want {
			t.Errorf("Name(%q) = %q, want %q", c.words, got, c.want)
		}
	}
}

func TestNameOfLine(t *testing.T) {
	for line, want := range map[string]string{
		"":                                    "",
		"MPI Rank 3":                          "MPI Rank 3",
		"train (synthetic)":                   "train (synthetic)",
		"rank 3":                              "rank 3",
		"CPU HIP API":                         "CPU HIP API",
		"GPU 0 (pid 40)":                      "GPU 0 (pid 40)",
		"sglang::scheduler_TP0":               "sglang::scheduler_TP0",
		"kworker/0":                           "kworker/0",
		"/opt/pot":                            "pot",
		"nbody 65536":                         "nbody",
		"Pot secret":                          "Pot",
		"Pot TOP_SECRET":                      "Pot",
		"Pot.exe 4":                           "Pot.exe",
		"pot\x00SECRET":                       "pot",
		"python train.py --token SECRET":      "python train.py",
		"[TP00] python train.py SECRET":       "[TP00] python train.py",
		"./pot --url https://example.org/KEY": "pot",
	} {
		got := NameOfLine(line)
		if got != want {
			t.Errorf("NameOfLine(%q) = %q, want %q", line, got, want)
		}
		if again := NameOfLine(got); again != got {
			t.Errorf("NameOfLine(%q) = %q, but a name must survive a second conversion", got, again)
		}
	}
}
