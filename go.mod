module towrope

go 1.26
