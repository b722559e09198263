// A Go program with known stacks. Its argument chooses what it spends a third of a second on.
package main

import (
	"os"
	"syscall"
	"time"
)

var sink int
var kept [][]*int

func mix(i int) int { return sink*31 ^ i }

func inlined(i int) { sink = mix(i) }

//go:noinline
func leaf() {
	for i := 0; i < 100000; i++ {
		inlined(i)
	}
}

//go:noinline
func tiny() { sink++ }

//go:noinline
func framed() { tiny(); sink++ }

//go:noinline
func middle() {
	leaf()
	for i := 0; i < 30000; i++ {
		framed()
	}
}

//go:noinline
func allocate() {
	kept = append(kept[:len(kept)%64], make([]*int, 8192))
}

//go:noinline
func clock() {
	for i := 0; i < 1000; i++ {
		sink += time.Now().Nanosecond()
	}
}

var jobs = map[string]func(){"calls": middle, "allocate": allocate, "clock": clock}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		os.Exit(1)
	}
	return time.Duration(usage.Utime.Nano())
}

//go:noinline
func repeat(job func(), done chan bool) {
	for start := cpuTime(); cpuTime()-start < time.Second/3; {
		job()
	}
	done <- true
}

func main() {
	done := make(chan bool)
	for _, name := range os.Args[1:] {
		go repeat(jobs[name], done)
		<-done
	}
}
