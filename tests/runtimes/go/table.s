# A program with one function, and a Go table in the layout of release 1.GO, for the releases that
# the installed compiler does not write. Its first 2 bytes are line 7 of a.go. The next 2 are line 3
# of main.inner, inlined there.
	.text
	.globl	_start
_start:	.fill	4, 1, 0x90
end:

	.section .gopclntab, "a"
	.balign	8
.if GO == 2
table:	.long	0xfffffffb
	.byte	0, 0, 1, 8
	.quad	1
names = table
values = table
files = table
records = table
.else
table:	.long	MAGIC
	.byte	0, 0, 1, 8
	.quad	1, 1
	.if GO >= 18
	.quad	0
	.endif
	.quad	names - table, units - table, files - table, values - table, records - table
names = outer
values = sizes - 1
files = file
records:
.endif

.if GO >= 18
	.long	0, record - records, end - _start, 0
record:	.long	0
.else
	.quad	_start, record - records, end, units - table
record:	.quad	_start
.endif
	.long	outer - names, 0, 0, sizes - values, file_numbers - values, lines - values, 3, 0
.if GO >= 20
	.long	7
.endif
	.byte	0, 0, 0, 4
	.long	0, 0, inlines - values
.if GO >= 18
	.long	-1, -1, -1, 0
tree:
.else
	.balign	8
	.quad	0, 0, 0, tree
tree:
.endif
.if GO >= 20
	.long	0, inner - names, 1, 3
.else
	.long	0, 0, 7, inner - names, 1
.endif

units:	.long	2, file - files
outer:	.asciz	"main.outer"
inner:	.asciz	"main.inner"
file:	.asciz	"a.go"
sizes:	.byte	2, 4, 0
file_numbers:
	.byte	4, 4, 0
lines:	.byte	16, 2, 7, 2, 0
inlines:
	.byte	0, 2, 2, 2, 0

# The runtime's description. Go 1.20 put two more words before the base of the trees.
	.data
	.balign	8
	.quad	table, names
	.fill	20, 8, 0
	.quad	_start
	.fill	15, 8, 0
.if GO >= 20
	.quad	0, 0
.endif
	.quad	tree
