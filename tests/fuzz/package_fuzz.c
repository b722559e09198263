/* A .dwp file: its index, and the entries of the units that the index lists. */
#include "fuzz.h"

#include "../../symfs/symbols/dwarf/package.h"
#include "base/cursor.h"

/* An id may be any eight bytes of the index. */
#define MAX_TRIED_IDS 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = elf_file_from_bytes("fuzz.dwp", (struct bytes){ data, size });

	if (!file)
		return 0;
	struct cursor ids = cursor_over(
		elf_section_bytes(file, elf_file_section(file, ".debug_cu_index")), false);
	struct package *package = package_of_file(file);

	for (int i = 0; package && i < MAX_TRIED_IDS && ids.left; i++) {
		Dwarf *dwarf = package_unit_dwarf(package, cursor_u64(&ids));
		Dwarf_CU *unit;
		Dwarf_Die root;

		if (dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, &root, NULL) == 0)
			dwarf_diename(&root);
		dwarf_end(dwarf);
	}
	if (package)
		package_destroy(package);
	return 0;
}
