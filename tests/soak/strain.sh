#!/bin/sh
# strain.sh KIND: strains the board that it runs on, for as long as the file /tmp/straining exists.
cpu1=/sys/devices/system/cpu/cpu1/online

while [ -e /tmp/straining ]; do
	case $1 in
	cpu)
		./swapper load spin=20000 >/dev/null
		;;
	hotplug)
		echo 0 >$cpu1
		sleep "0.$((turn = (${turn:-0} + 1) % 4))"
		echo 1 >$cpu1
		sleep 0.4
		;;
	esac
done
