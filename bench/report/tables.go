package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"towrope/bench/figures"
)

const (
	docsStart = "<!-- make bench-docs writes from here -->\n"
	docsEnd   = "<!-- to here -->\n"
)

// table lays rows out as Markdown that lines up in a terminal too. The first row is the heading,
// and the columns after the first textColumns align right.
func table(title string, textColumns int, rows [][]string) string {
	lines := make([]string, len(rows)+1)
	for column := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, len(row[column]))
		}
		rule := strings.Repeat("-", width-1) + ":"
		if column < textColumns {
			rule, width = strings.Repeat("-", width), -width
		}
		cells := make([]string, 0, len(lines))
		for _, row := range rows {
			cells = append(cells, row[column])
		}
		for i, cell := range slices.Insert(cells, 1, rule) {
			lines[i] += fmt.Sprintf("| %*s ", width, cell)
		}
	}
	return "\n### " + title + "\n\n" + strings.Join(lines, "|\n") + "|\n"
}

func (c *result) row() []string {
	speedup := ""
	if c.Speedup != 0 {
		speedup = figures.Times(c.Speedup)
	}
	return []string{
		strings.TrimSpace(c.Name + " " + c.PeerOpt), figures.Grouped(c.Cycles), speedup, figures.Grouped(c.RAM),
		figures.Grouped(c.Flash), figures.Grouped(c.FlashNoSetup), figures.Grouped(c.Hint),
		figures.Grouped(c.LongestFeed), figures.Grouped(c.LongestStep),
	}
}

func (r *report) tables() string {
	heading := []string{"Case", "Cycles", "Speedup", "RAM", "Flash", "Less setup", "Hint", "Longest feed", "Longest step"}
	var titles []string
	rows := map[string][][]string{}
	for _, c := range r.Cases {
		title, columns := c.Core, len(heading)
		if c.Table != "" {
			title, columns = c.Table, slices.Index(heading, "Flash")+1
		}
		if rows[title] == nil {
			titles = append(titles, title)
			rows[title] = [][]string{heading[:columns]}
		}
		rows[title] = append(rows[title], c.row()[:columns])
	}
	var text strings.Builder
	for _, title := range titles {
		text.WriteString(table(title+", simulated", 1, rows[title]))
	}
	for _, s := range r.Sections {
		text.WriteString(table(s.Title, 1, s.Rows))
	}
	outcomes := [][]string{{"Case", "Target", "Result", "Measured"}}
	for _, o := range r.Targets {
		verdict := "MISSED"
		if o.Met {
			verdict = "met"
		}
		outcomes = append(outcomes, []string{o.Of, o.Target, verdict, o.Measured})
	}
	return text.String() + r.chainTable() + table("Targets", 3, outcomes) + "\n"
}

func refreshDocs(page, saved string) error {
	var r report
	if err := readJSON(saved, &r); err != nil {
		return fmt.Errorf("%w; run make bench first", err)
	}
	if r.Version != formatVersion {
		return fmt.Errorf("%s has version %d, not %d; run make bench again", saved, r.Version, formatVersion)
	}
	text, err := os.ReadFile(filepath.Clean(page))
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(text), docsStart)
	_, after, found := strings.Cut(rest, docsEnd)
	if !found {
		return fmt.Errorf("%s needs the lines %q and %q around its tables", page, docsStart, docsEnd)
	}
	draft := page + ".new"
	if err := os.WriteFile(draft, []byte(before+docsStart+r.tables()+docsEnd+after), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, page)
}
