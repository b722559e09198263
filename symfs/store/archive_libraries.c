/*
 * Keeps the libraries of an APK as files of their own. Each then has its id, so it outlasts the
 * next version of the APK, and no other build can stand in for it.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/wire/archive.h"
#include "private.h"

static struct error *copy_member(zip_t *archive, zip_uint64_t index, int fd, const char *name)
{
	zip_file_t *member = zip_fopen_index(archive, index, 0);
	struct error *error = NULL;
	char block[1 << 16];
	zip_int64_t got = -1;

	while (member && !error && (got = zip_fread(member, block, sizeof(block))) > 0)
		error = fd_write_all(fd, name, block, got);
	if (member)
		zip_fclose(member);
	return error ?: got < 0 ? error_new("%s is damaged", name) : NULL;
}

static struct error *keep_member(struct symfs_store *store, zip_t *archive,
				 const zip_stat_t *member, const char *archive_origin)
{
	AUTO_FREE char *landing = xasprintf("%s/" SYMFS_FILES "/unpacked", store->directory);
	AUTO_FREE char *origin =
		xasprintf("%s" ARCHIVE_SEPARATOR "%s", archive_origin, member->name);
	AUTO_CLOSE int fd = open(landing, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	struct stat status;
	uint32_t file;

	if (fd < 0)
		return error_system(errno, "cannot create %s", landing);
	unlink(landing);
	TRY(copy_member(archive, member->index, fd, origin));
	if (lseek(fd, 0, SEEK_SET) != 0 || fstat(fd, &status) != 0)
		return error_system(errno, "cannot read %s", landing);
	return store_keep(store, fd, &status, origin, false, &file);
}

struct error *store_keep_archive_libraries(struct symfs_store *store, const char *path,
					   const char *origin)
{
	zip_t *archive = zip_open(path, ZIP_RDONLY, NULL);
	struct error *error = NULL;
	struct stat status = { 0 };
	zip_stat_t member;

	if (!archive)
		return error_new("%s is no zip file", origin);
	/* Members of a crafted archive may overlap. Honest ones add up to less than its size. */
	uint64_t room = stat(path, &status) == 0 ? status.st_size : 0;

	for (zip_uint64_t i = 0; !error && zip_stat_index(archive, i, 0, &member) == 0; i++) {
		/* Only a member that is not compressed can be mapped. */
		if (member.comp_method != ZIP_CM_STORE || !text_ends_with(member.name, ".so") ||
		    member.comp_size > room)
			continue;
		room -= member.comp_size;
		error = keep_member(store, archive, &member, origin);
	}
	zip_discard(archive);
	return error;
}
