/*!re2c
	re2c:yyfill:enable = 0;
	[ab]* "a" [ab]{13} { return 1; }
	[bc]* "c" [bc]{13} { return 2; }
	* { return 0; }
*/
