# Reads `perfrig script -F tid,ip,sym,dso`. Prints each sample's number, and then the links of its user
# frames, as "NUMBER CALLER_PATH OFFSET CALLEE_PATH OFFSET".
BEGIN { RS = ""; FS = "\n" }
{
	print NR
	callee = ""
	for (i = 2; i <= NF; i++) {
		count = split($i, words, " ")
		path = substr(words[count], 2, length(words[count]) - 2)
		if (path ~ /^\[kernel/ || path ~ /\.ko$/)
			continue
		# Go plants these two on a stack: the root of a goroutine, and a call made by a signal.
		if (callee != "" && words[2] != "runtime.goexit")
			print NR, path, words[1], callee
		callee = words[2] == "runtime.asyncPreempt" ? "" : path " " words[1]
	}
}
