# Reads `perfrig script -F tid,ip,dso`. Prints each sample's number, and then the links of its user
# frames, as "NUMBER CALLER_PATH OFFSET CALLEE_PATH OFFSET".
BEGIN { RS = ""; FS = "\n" }
{
	print NR
	callee = ""
	for (i = 2; i <= NF; i++) {
		split($i, words, /[ \t()]+/)
		frame = words[3] " " words[2]
		if (words[3] ~ /^\[kernel/ || words[3] ~ /\.ko$/)
			continue
		if (callee != "")
			print NR, frame, callee
		callee = frame
	}
}
