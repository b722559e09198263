// Adds a job that calls into C.
package main

/*
__attribute__((noinline)) static void c_leaf(void) { for (volatile int i = 0; i < 100000; i++); }
__attribute__((noinline)) static void c_middle(void) { c_leaf(); __asm__ volatile(""); }
*/
import "C"

//go:noinline
func callC() { C.c_middle() }

func init() { jobs["c"] = callC }
