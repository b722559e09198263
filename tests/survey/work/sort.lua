while true do
	local words = {}
	for i = 1, 2000 do words[i] = string.format("%x", i * 7919 % 10007):gsub("a", "b") end
	table.sort(words, function(a, b) return a < b end)
	local sum = 0
	for i = 1, 40000 do sum = sum + i % 7 end
end
