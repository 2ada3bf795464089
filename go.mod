module github.com/lagmortem/lagmortem

go 1.26.0
