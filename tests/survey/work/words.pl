while (<>) { $count{lc $_}++ for sort { $a cmp $b } split; s/(\w+)ing/sprintf "%5s", $1/ge }
