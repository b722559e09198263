proc word {n} { string map {a b} [format %x [expr {$n * 7919 % 10007}]] }
while 1 {
	set words {}
	for {set i 0} {$i < 2000} {incr i} { lappend words [word $i] }
	regexp -all {b[0-9]+} [lsort $words]
}
