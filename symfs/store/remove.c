/* Removes a symfs that perfrig made, following no links. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "private.h"
#include "symfs/store/needs.h"
#include "walk.h"

/* The mark goes last, so that a removal that was cut short can be run again. */
static int private_directory_last(const FTSENT **a, const FTSENT **b)
{
	return COMPARE(!strcmp((*a)->fts_name, SYMFS_PRIVATE),
		       !strcmp((*b)->fts_name, SYMFS_PRIVATE));
}

/* As when the symfs is also the directory that recordings go to. */
static struct error *check_holds_no_recording(const char *root)
{
	AUTO_FREE char *inside = xasprintf("%s/" SYMFS_PRIVATE, root);
	AUTO_STRING_TABLE recordings = { 0 };

	symfs_find_kept_recordings(inside, &recordings);
	if (!recordings.strings.count)
		return NULL;
	return error_advise(error_new("%s is a recording, and would go with the symfs",
				      string_table_get(&recordings, 0)),
			    "Nothing is removed. Move or delete the recording first.");
}

struct error *symfs_remove(const char *directory)
{
	AUTO_FREE char *root = xstrdup(directory);
	AUTO_CLOSE int lock = -1;
	struct stat status;

	/* With these endings, the kernel would follow a link. */
	for (size_t end = strlen(root);
	     end > 1 && (root[end - 1] == '/' || strcmp(root + end - 2, "/.") == 0);)
		root[--end] = '\0';
	if (lstat(root, &status) == 0 && S_ISLNK(status.st_mode))
		return error_advise(error_new("%s is a symbolic link, which is not followed", root),
				    "To remove the symfs that it points to, name that directory.");
	TRY(symfs_lock(root, &lock));
	TRY(symfs_check_ours(root));
	/* An empty directory may become a symfs, but is none yet. */
	if (fstatat(lock, SYMFS_PRIVATE, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return NULL;
	TRY(check_holds_no_recording(root));
	char *const roots[] = { root, NULL };
	AUTO_WALK *walk = fts_open(roots, WALK_OPTIONS | FTS_XDEV, private_directory_last);

	if (!walk)
		return error_system(errno, "cannot read %s", root);
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D && remove(entry->fts_path) != 0)
			return error_system(errno, "cannot remove %s", entry->fts_path);
	}
	return errno ? error_system(errno, "cannot read %s", root) : NULL;
}
