/* Recognises the directories of Buildroot, Yocto and AOSP by their names and their neighbours. */
#include "layout.h"

#include <fnmatch.h>

#include "base/text.h"

static const struct directory_rule rules[] = {
	/* Buildroot's output. `staging` is a link to the sysroot inside `host`. */
	{ "target", "staging", ROLE_ROOT, RANK_TREE },
	{ "target", "target/THIS_IS_NOT_YOUR_ROOT_FILESYSTEM", ROLE_ROOT, RANK_TREE },
	{ "staging", "target", ROLE_ROOT, RANK_UNDERLAY },
	{ "@(build|images)", "staging", ROLE_LOOSE, RANK_NONE },
	{ "@(host|per-package)", "staging", ROLE_SKIPPED, RANK_NONE },
	{ "@(host-*|buildroot-config|buildroot-fs)", "../staging", ROLE_SKIPPED, RANK_NONE },

	/* Yocto's TMPDIR, and a recipe's WORKDIR in it: work/SYSTEM/RECIPE/VERSION. */
	{ "@(work|work-shared|deploy)", "stamps", ROLE_LOOSE, RANK_NONE },
	{ "@(sysroots-components|sysroots-uninative|hosttools)", "work", ROLE_SKIPPED, RANK_NONE },
	{ "*-@(native|cross-*)", "../../stamps", ROLE_SKIPPED, RANK_NONE },
	{ "@(rootfs|rootfs-dbg)", "temp", ROLE_ROOT, RANK_TREE },
	{ "@(package|image)", "temp", ROLE_ROOT, RANK_UNDERLAY },
	{ "@(recipe-sysroot|recipe-sysroot-native|sysroot-destdir)", "temp", ROLE_SKIPPED,
	  RANK_NONE },
	{ "packages-split", "package", ROLE_SKIPPED, RANK_NONE },

	/* AOSP's out/target/product/NAME. */
	{ "symbols", "system", ROLE_ROOT, RANK_OVERLAY },
	{ "root", "symbols", ROLE_ROOT, RANK_TREE },
	{ "@(system|system_ext|vendor|product|odm|apex|data)", "symbols", ROLE_PARTITION,
	  RANK_TREE },
	{ "@(obj|obj_*)", "symbols/system", ROLE_SKIPPED, RANK_NONE },
	{ "recovery", "symbols/system", ROLE_LOOSE, RANK_NONE },

	{ "@(.git|" SYMFS_PRIVATE ")", ".", ROLE_SKIPPED, RANK_NONE },
};

const struct directory_rule *layout_find_rule(const char *path)
{
	const char *name = path_basename(path);

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		struct stat status;

		if (fnmatch(rules[i].name, name, FNM_EXTMATCH) != 0)
			continue;
		AUTO_FREE char *witness =
			xasprintf("%.*s%s", (int)(name - path), path, rules[i].witness);
		if (lstat(witness, &status) == 0)
			return &rules[i];
	}
	return NULL;
}
