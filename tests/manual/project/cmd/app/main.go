// The program of the manual's Go example.
package main

func main() {
	state := uint32(1)
	for step := 0; step < 100_000_000; step++ {
		state = state*69069 ^ state>>7
	}
	println(state)
}
