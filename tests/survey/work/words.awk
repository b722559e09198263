{ for (i = 1; i <= NF; i++) count[tolower($i)] += length(sprintf("%s %d", $i, NR)) }
/ing .*ed/ { gsub(/[aeiou]/, "") }
