package cli

import "testing"

func TestNotesAndTheDisplayZone(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"app.log":    "2026-03-14 03:00:00,000 WARN [Consumer clientId=c-1, groupId=billing] consumer poll timeout has expired.\n",
		"notes.yaml": "title: Late invoices\nevents:\n  - {at: '04:05', text: On-call is paged}\n",
		"typo.yaml":  "title: Late invoices\ntickt: INC-7\n",
	} {
		writeFile(t, name, content)
	}
	expect(t, "report app.log --notes notes.yaml --display-timezone Europe/Berlin -o -", 0,
		"# Late invoices", "04:05:00 CET | On-call is paged", "were read as CET")
	expect(t, "analyze app.log notes.yaml", 0, "notes for a report")
	expect(t, "report app.log --notes typo.yaml -o -", 1, `--notes typo.yaml: line 2: unknown key "tickt"; did you mean ticket?`)
	expect(t, "report app.log --notes notes.yaml -o notes.yaml", 1, "is an input")
	expect(t, "analyze app.log --brief --display-timezone +08:00", 0, "11:00:00 UTC+08:00", "\nWhy: ")
	expect(t, "analyze app.log --display-timezone Mars", 2, "--display-timezone", "Europe/Berlin")
	expect(t, "analyze app.log --brief --json", 2, "neither --brief")
}
