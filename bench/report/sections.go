package main

import (
	"fmt"

	"towrope/bench/figures"
)

// A section is a table that another program measured, with a name in each row's first column.
type section struct {
	Title string     `json:"title"`
	Rows  [][]string `json:"rows"`
}

// addSection reads a section, and the verdicts on the targets that came with it.
func (r *report) addSection(file string) error {
	var read struct {
		section
		Targets []figures.Outcome `json:"targets"`
	}
	if err := readJSON(file, &read); err != nil {
		return err
	}
	if len(read.Rows) < 2 {
		return fmt.Errorf("%s holds no figures; run make bench again", file)
	}
	r.Sections, r.Targets = append(r.Sections, read.section), append(r.Targets, read.Targets...)
	return nil
}
